import path from 'node:path';
import { isInside, pathAndParents } from '../../platform/paths.ts';
import { folderIdentity } from '../disk/stamp.ts';
import { newRef, type Entry } from '../timeline/entry.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { LiveTree } from '../tree/live-tree.ts';
import { isExcluded } from './capture.ts';
import type { Attribute, Findings } from './root-recording.ts';

const maxNotSaved = 50;

/** An entry that collects changes. It is stored when it first has to be. */
export class OpenEntry {
  readonly entry: Entry;
  #id: number | undefined;
  readonly #timeline: Timeline;

  constructor(timeline: Timeline, entry: Entry, id?: number) {
    this.#timeline = timeline;
    this.entry = entry;
    this.#id = id;
  }

  hasChanges = false;

  /** Inside a transaction. Returns its id. */
  save(): number {
    const { entries } = this.#timeline;
    // The transaction that first stored it may have failed since.
    if (this.#id === undefined || entries.byId(this.#id)?.ref !== this.entry.ref)
      return (this.#id = entries.insert(this.entry));
    entries.update(this.entry);
    return this.#id;
  }

  /** Inside a transaction. */
  add({ changes, uncovered, headMoved }: Findings): void {
    const { entry } = this;
    const { facts } = entry;
    const lost = [
      ...changes.flatMap(({ path: file, before }) => {
        if (isExcluded(before)) return file + path.sep;
        return before.kind === 'unsaved' && before.stamp !== 0 ? file : [];
      }),
      ...uncovered.map((folder) => folder + path.sep),
    ];
    if (lost.length > 0)
      facts.notSaved = [...new Set([...(facts.notSaved ?? []), ...lost])].slice(0, maxNotSaved);
    if (headMoved)
      facts.headMoved = { from: (facts.headMoved ?? headMoved).from, to: headMoved.to };
    facts.projectIdentity ??= folderIdentity(entry.project);
    entry.isChanging ||= changes.some(({ isIgnored }) => !isIgnored);
    const id = this.save();
    if (changes.length === 0) return;
    this.#timeline.changes.append(id, changes);
    this.hasChanges = true;
  }
}

interface Authors {
  timeline: Timeline;
  tree: LiveTree;
  /** The commands that are running in the root, oldest first. */
  commands: () => OpenEntry[];
  /** Those of the connected clients. */
  projects: () => string[];
  jobsIn: (project: string) => string[];
}

/**
 * Gives each change to a running command, preferably one of the project that it lies in. With no
 * command running, each project gets an outside change.
 */
export function attributeTo({ timeline, tree, commands, projects, jobsIn }: Authors): Attribute {
  const outside = new Map<string, OpenEntry>();

  const projectByFolder = new Map<string, string>();
  function authorOf(filePath: string): OpenEntry {
    const running = commands();
    const command =
      running.findLast(({ entry }) => isInside(entry.project, filePath)) ?? running.at(-1);
    if (command) return command;
    const folder = path.dirname(filePath);
    const project = projectByFolder.get(folder) ?? projectOf(tree, projects(), folder);
    projectByFolder.set(folder, project);
    let open = outside.get(project);
    if (!open)
      outside.set(
        project,
        (open = new OpenEntry(timeline, outsideEntry(project, jobsIn(project)))),
      );
    return open;
  }

  return ({ changes, uncovered, headMoved }) => {
    const changed = Map.groupBy(changes, (change) => authorOf(change.path));
    // Outside commands, ignored folders change all the time, and that is no entry by itself.
    const touched = Map.groupBy(uncovered, authorOf);
    const authors = new Set([...changed.keys(), ...outside.values().filter((it) => it.hasChanges)]);
    for (const author of [...touched.keys(), ...(headMoved ? commands().slice(-1) : [])])
      if (author.entry.kind === 'command') authors.add(author);
    for (const author of authors)
      author.add({
        changes: changed.get(author) ?? [],
        uncovered: touched.get(author) ?? [],
        headMoved,
      });
  };
}

/** The innermost project of a client, or else the outermost repository in the root, or the root. */
function projectOf(tree: LiveTree, known: string[], start: string): string {
  const root = tree.root.path;
  const folders = [...pathAndParents(start)].filter((each) => isInside(root, each));
  const isRepository = (folder: string): unknown => tree.folderAt(folder)?.entries.has('.git');
  const own = folders.find((folder) => known.includes(folder));
  return own ?? folders.findLast(isRepository) ?? root;
}

function outsideEntry(project: string, jobs: string[]): Entry {
  const facts = {
    tool: 'outside',
    client: 'Another program',
    root: project,
    demands: { [project]: 'read' },
  } as const;
  return {
    ref: newRef(),
    kind: 'outside',
    project,
    session: null,
    status: 'completed',
    isChanging: false,
    facts: { ...facts, ...(jobs.length > 0 && { jobs }) },
  };
}
