import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { batchTrial } from '../contenders/batch-trial.ts';
import { connectDeckhand, overHosts } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { asBatch, editableFiles, type Edit, type EditableFiles } from '../data/editable-files.ts';
import { smallFiles } from '../data/source-text.ts';
import { race, timed, type Trial } from '../race.ts';
import { connect } from '../session.ts';
import { tokensOf } from '../tokens.ts';
import type { Bench, Row } from '../workload.ts';

export async function edit(bench: Bench): Promise<Row[]> {
  const newFiles = (): EditableFiles => editableFiles(bench, smallFiles(50));
  const [floorFiles, fsFiles, dcFiles] = [newFiles(), newFiles(), newFiles()];
  const fs = await connect(bench, filesystemServer(bench, fsFiles.root));
  const dc = await connect(bench, desktopCommander(bench, dcFiles.root));
  const trials = {
    floor: timed(
      () => editWithJournal(floorFiles.root, floorFiles.nextEdit()),
      () => floorFiles.verify(),
    ),
    fs: callPerFile(fsFiles, (path, { from, to }) =>
      fs.call('edit_file', { path, edits: [{ oldText: from, newText: to }] }),
    ),
    dc: callPerFile(dcFiles, (path, { from, to }) =>
      dc.call('edit_block', { file_path: path, old_string: from, new_string: to }),
    ),
    ...(await overHosts(async (host): Promise<Trial> => {
      const files = newFiles();
      const session = await connectDeckhand(bench, host, files.root);
      return () => batchTrial(session, asBatch(files.nextEdit()), () => files.verify())();
    })),
  };
  const { ms, replies } = await race(trials, { warmUp: 5, rounds: 21 });
  const title = 'Edit 50 files (peers 50 calls, Deckhand one)';
  return [
    { title, unit: 'ms', values: ms, target: { limit: 0.5, of: 'fs' } },
    {
      title: 'Its replies',
      unit: 'tokens',
      values: tokensOf({ ...replies, floor: undefined }),
      target: { limit: 600 },
    },
  ];
}

function callPerFile(
  files: EditableFiles,
  call: (path: string, change: Edit) => Promise<string>,
): Trial {
  return timed(
    async () => {
      const change = files.nextEdit();
      let replies = '';
      for (const name of change.names) replies += await call(join(files.root, name), change);
      return replies;
    },
    () => files.verify(),
  );
}

/** The least that an all-or-nothing edit must do: one synced journal, then a rename per file. */
function editWithJournal(root: string, { names, from, to }: Edit): string {
  const originals = names.map((name) => {
    const path = join(root, name);
    return { path, text: readFileSync(path, 'utf8') };
  });
  writeFileSync(join(root, 'journal'), JSON.stringify(originals), { flush: true });
  for (const { path, text } of originals) {
    writeFileSync(`${path}.new`, text.replace(from, to));
    renameSync(`${path}.new`, path);
  }
  return '';
}
