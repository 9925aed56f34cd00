import type { ChangeStore } from './change-store.ts';
import type { ContentStore } from './content-store.ts';
import type { EntryStore } from './entry-store.ts';

/** What happened in every project: the entries, their changes, and the content of those. */
export interface Timeline {
  entries: EntryStore;
  changes: ChangeStore;
  content: ContentStore;
}
