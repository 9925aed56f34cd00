import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';

export const initialize = {
  jsonrpc: '2.0',
  id: 'hello',
  method: 'initialize',
  params: {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'raw', version: '1' },
  },
};

/** A bridge spoken to line by line, for what an SDK client would refuse to send. */
export function rawBridge(world) {
  const [program, ...args] = world.command;
  const options = {
    env: world.env,
    extendEnv: false,
    cwd: world.project,
    reject: false,
    buffer: false,
  };
  const child = execa(program, [...args, 'mcp'], options);
  onTestFinished(() => void child.kill());
  let lines;
  const send = (message) =>
    child.stdin.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
  async function next() {
    lines ??= createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    return JSON.parse((await lines.next()).value);
  }
  function ask(message) {
    send(message);
    return next();
  }
  async function handshake() {
    await ask(initialize);
    send({ jsonrpc: '2.0', method: 'notifications/initialized' });
  }
  return { child, send, next, ask, handshake };
}
