import { connectDeckhand, overHosts } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { makeFolder } from '../data/folders.ts';
import { connect } from '../session.ts';
import { tokensOf } from '../tokens.ts';
import type { Bench, Row } from '../workload.ts';

export async function toolsList(bench: Bench): Promise<Row[]> {
  const root = makeFolder(bench);
  const sessions = {
    fs: await connect(bench, filesystemServer(bench, root)),
    dc: await connect(bench, desktopCommander(bench, root)),
    ...(await overHosts((host) => connectDeckhand(bench, host, root))),
  };
  const lists = Object.entries(sessions).map(
    ([name, { tools }]) => [name, JSON.stringify(tools)] as const,
  );
  const { fs, dc, desktop } = sessions;
  const counts = `FS ${fs.tools.length} tools, DC ${dc.tools.length}, Deckhand ${desktop.tools.length}`;
  return [
    {
      title: `Size of \`tools/list\` (${counts})`,
      unit: 'tokens',
      values: tokensOf(Object.fromEntries(lists)),
      target: { limit: 2600 },
    },
  ];
}
