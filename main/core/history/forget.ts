import { Failure } from '../../platform/errors.ts';
import { isInside, realPathOf } from '../../platform/paths.ts';
import type { HostEvents } from '../access/events.ts';
import type { Jobs } from '../exec/jobs/jobs.ts';
import type { BatchRunner } from '../files/batches/batch-runner.ts';
import type { CommandRecorder } from '../recording/command-recorder.ts';
import type { Recorder } from '../recording/recorder.ts';
import { Snapshot } from '../recording/snapshot.ts';
import type { Database } from '../store/database.ts';
import { insideSql } from '../store/sql.ts';
import type { Expiry } from './expiry.ts';

interface ForgetDependencies {
  database: Database;
  recorder: Recorder;
  batches: BatchRunner;
  commands: CommandRecorder;
  expiry: Expiry;
  jobs: Jobs;
  events: HostEvents;
}

/** Erases a folder's entries, content and job logs from the disk. Returns how many entries went. */
export async function forgetProject(deps: ForgetDependencies, given: string): Promise<number> {
  const { database, recorder, batches, commands, expiry, jobs, events } = deps;
  const folder = realPathOf(given);
  await batches.flush();
  commands.saveFinished();
  const inFolder = insideSql('project');
  const busy = database.sql(
    `SELECT 1 FROM entries WHERE status IN ('applying', 'running') AND ${inFolder}`,
  );
  if (busy.get({ folder }))
    throw new Failure(
      'locked',
      `A batch, command or job is still running in ${folder}. End it first.`,
    );

  const count = await expiry.purge(async () => {
    for (const snapshot of Snapshot.all(database)) {
      if (!isInside(folder, snapshot.root) && !isInside(snapshot.root, folder)) continue;
      const active = recorder.find(snapshot.root);
      if (active?.recording.isOpen) await recorder.flush(active);
      await recorder.stop(snapshot.root);
      snapshot.delete();
    }
    await jobs.forget(folder);
    return database.transaction(() => {
      const { changes } = database
        .sql(`DELETE FROM entries WHERE ${inFolder} OR ${insideSql("(facts ->> 'root')")}`)
        .run({ folder });
      // Another project's agent may have changed files here.
      database.sql(`DELETE FROM changes WHERE ${insideSql('path')}`).run({ folder });
      return changes;
    });
  });
  recorder.openSoon();
  events.emit('history');
  return count;
}
