import path from 'node:path';
import type { Detail, ProcessRow } from './process-row.ts';
import { treeMarkVariable } from './process-tree.ts';
import { runSystemTool } from './system-tool.ts';

const rowPattern =
  /^ *(\d+) +(\d+) +(\d+) +(\d+) +(\S+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4}) +(.*)$/gm;
const markPattern = new RegExp(` ${treeMarkVariable}=(\\S+)`);

/** `comm` is the program's path. With -E, `command` ends with the environment. */
export async function macProcesses(detail: Detail, signal?: AbortSignal): Promise<ProcessRow[]> {
  const last = detail === 'mark' ? 'command' : 'comm';
  const columns = ['pid', 'ppid', 'pgid', 'rss', 'state', 'lstart', last];
  const args = [
    detail === 'mark' ? '-axwwE' : '-axww',
    ...columns.flatMap((name) => ['-o', `${name}=`]),
  ];
  const env = { TZ: 'UTC', LC_TIME: 'C', LC_CTYPE: 'UTF-8' };
  return parsePs(await runSystemTool('/bin/ps', args, { env, signal }), detail);
}

export function parsePs(output: string, detail: Detail): ProcessRow[] {
  const living = [...output.matchAll(rowPattern)].filter((match) => !match[5]?.startsWith('Z'));
  return living.map(([, pid, parent, group, kibibytes, , started, last = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    session: Number(group),
    startedAt: Date.parse(`${started} UTC`),
    residentBytes: Number(kibibytes) * 1024,
    ...(detail === 'mark'
      ? { name: '', mark: markPattern.exec(last)?.[1] }
      : { name: path.posix.basename(last), path: last.startsWith('/') ? last : undefined }),
  }));
}
