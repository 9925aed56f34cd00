import { readdirSync } from 'node:fs';
import { linkTarget } from '../../../platform/paths.ts';
import { childrenOf, readProc } from '../process/linux-processes.ts';
import type { ListeningPort } from './protocol.ts';

/** The wildcard and loopback addresses as /proc spells them, and where to connect to each. */
const localAddresses: Record<string, string> = {
  '00000000': '127.0.0.1',
  '0100007F': '127.0.0.1',
  '00000000000000000000000000000000': '::1',
  '00000000000000000000000001000000': '::1',
  '0000000000000000FFFF00000100007F': '127.0.0.1',
};
const listenerRow = /^ *\d+: (\w+):(\w+) \S+ 0A (?:\S+ +){5}(\d+)/gm;

/** The TCP ports that can be reached on loopback, in a process's network namespace. See proc_net(5). */
export function listeningPorts(pid: number | 'self'): ListeningPort[] {
  const rows = (readTable(pid, 'tcp') + readTable(pid, 'tcp6')).matchAll(listenerRow);
  return [...rows].flatMap(([, hex = '', port = '', inode]) => {
    const address = localAddresses[hex];
    return address ? { port: Number.parseInt(port, 16), address, inode: Number(inode) } : [];
  });
}

/** Changes when a TCP socket comes or goes, and takes far less time to read than the tables. */
export function socketCounts(pid: number | 'self'): string {
  return (
    (readTable(pid, 'sockstat') + readTable(pid, 'sockstat6')).match(/TCP6?: inuse \d+/g)?.join() ??
    ''
  );
}

/** The paths that Unix sockets outside the sandboxes are bound to, as their programs gave them. */
export function boundSocketPaths(): string[] {
  return Array.from(
    readTable('self', 'unix').matchAll(/^(?:\S+ +){7}([^@\n].*)$/gm),
    ([, name = '']) => name,
  );
}

/** Those of the ports that a process, or one that it started, listens on. */
export function portsOfProcess(pid: number, ports: ListeningPort[]): number[] {
  const open = new Set<string | undefined>();
  const family = ports.length > 0 ? [pid] : [];
  for (const each of family) {
    family.push(...childrenOf(each));
    try {
      for (const name of readdirSync(`/proc/${each}/fd`))
        open.add(linkTarget(`/proc/${each}/fd/${name}`));
    } catch {
      // It has just ended.
    }
  }
  return [
    ...new Set(ports.filter(({ inode }) => open.has(`socket:[${inode}]`)).map(({ port }) => port)),
  ];
}

function readTable(pid: number | 'self', name: string): string {
  return readProc(`/proc/${pid}/net/${name}`);
}
