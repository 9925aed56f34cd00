import { connectToHost } from '../../../main/ipc/connect.ts';
import { splitLines } from '../../../main/platform/lines.ts';
import { initialize, rawBridge } from '../../support/raw-bridge.ts';

export const toolCall = (id, name, args) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args },
});

/** Speaks on the host's socket with no bridge to check the lines, or to restart a dead host. */
export async function directConnection(world, preamble = {}) {
  const line = await connectToHost(world.state, {
    kind: 'bridge',
    version: '0',
    id: crypto.randomUUID(),
    pid: process.pid,
    cwd: world.project,
    environment: world.env,
    roots: [],
    servers: ['ops'],
    ...preamble,
  });
  return line && converse(line.socket, line.socket);
}

/** Matches replies to requests. A reply is undefined if the other end has gone. */
async function converse(input, output) {
  const waiting = new Map();
  const unasked = [];
  const closed = new Promise((resolve) => output.once('close', () => resolve(undefined)));
  function onLine(text) {
    const message = JSON.parse(text);
    (waiting.get(message.id) ?? ((each) => unasked.push(each)))(message);
    waiting.delete(message.id);
  }
  output.on('data', splitLines(Infinity, { onLine, onOversize: onLine }));

  const replyTo = (id) =>
    Promise.race([new Promise((resolve) => waiting.set(id, resolve)), closed]);
  function ask(message, text = JSON.stringify(message)) {
    input.write(`${text}\n`);
    return replyTo(message.id);
  }
  let lastId = 0;
  async function batch(args) {
    const reply = await ask(toolCall(`batch-${++lastId}`, 'ops_batch', args));
    return reply && JSON.parse(reply.result.content[0].text);
  }
  const ping = () => ask({ jsonrpc: '2.0', id: `ping-${++lastId}`, method: 'ping' });
  await ask(initialize);
  input.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
  return { input, output, unasked, replyTo, ask, batch, ping };
}

/** The same through a real bridge. */
export function bridgeConnection(world) {
  const { stdin, stdout } = rawBridge(world).child;
  return converse(stdin, stdout);
}
