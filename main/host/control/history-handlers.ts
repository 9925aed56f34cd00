import { covers } from '../../contract/access.ts';
import type { historyMethods, RecordingState } from '../../contract/control/history.ts';
import type { Handlers } from '../../contract/control/method.ts';
import { forgetProject } from '../../core/history/forget.ts';
import { Snapshot } from '../../core/recording/snapshot.ts';
import { Failure } from '../../platform/errors.ts';
import { isInside, realPathOf } from '../../platform/paths.ts';
import type { Services } from '../wiring/services.ts';

export function historyHandlers(services: Services): Handlers<typeof historyMethods> {
  const { history, recorder, roots, grants, events } = services;
  const writableFolders = (): string[] =>
    grants.all.filter(({ level }) => covers(level, 'write')).map((it) => it.folder);

  function recordingOf(folder: string): RecordingState {
    const root = roots.around(folder);
    const recording = recorder.find(root)?.recording;
    const problem = roots.problemOf(root) ?? recording?.problem?.message ?? null;
    if (roots.isOff(root)) return { root, state: 'off', problem: null };
    if (problem) return { root, state: 'failed', problem };
    return { root, state: recording?.isOpen === false ? 'capturing' : 'on', problem };
  }

  return {
    listHistory: (query) => history.list(query),
    getEntries: ({ ids }) => history.byIds(ids),
    getEntry: ({ ref }) => history.detail(ref),
    listHistoryFilters: () => history.filters(),
    listSessions: () => history.sessions(),
    getSession: ({ ref }) => history.session(ref),
    listChanges: (query) => history.changes(query),
    getFileDiff: (query) => history.diff(query),
    undo: (request) => history.undo(request),
    async releaseBatch({ ref }) {
      await history.release(ref);
      events.emit('history');
    },
    forgetProject: ({ folder }) => forgetProject(services, folder),
    listRecordings: () =>
      Object.fromEntries(writableFolders().map((each) => [each, recordingOf(each)])),
    async setRecording({ folder: given, isOn }) {
      const folder = realPathOf(given);
      const root = roots.around(folder);
      if (root !== folder)
        throw new Failure(
          'invalid_arguments',
          `${folder} is recorded as part of ${root}. Switch that.`,
        );
      if (!grants.folders.some((each) => isInside(each, folder)))
        throw new Failure('not_found', `${folder} is not a root.`);
      roots.setOff(root, !isOn);
      if (isOn) recorder.openSoon();
      else
        await recorder.stop(root).then(() =>
          Snapshot.all(services.database)
            .find((it) => it.root === root)
            ?.delete(),
        );
      events.emit('recording');
    },
  };
}
