import type { historyMethods } from '../../contract/control/history.ts';
import type { Handlers } from '../../contract/control/method.ts';
import { History } from '../../core/history/history.ts';
import type { Services } from '../wiring/services.ts';

export function historyHandlers(services: Services): Handlers<typeof historyMethods> {
  const history = new History(services);
  return {
    listHistory: (query) => history.list(query),
    getBatch: ({ ref }) => history.detail(ref),
    getFileDiff: ({ ref, path }) => history.diff(ref, path),
    undoBatch: ({ ref }) => history.undo(ref),
    async releaseBatch({ ref }) {
      await history.release(ref);
      services.events.emit('history');
    },
  };
}
