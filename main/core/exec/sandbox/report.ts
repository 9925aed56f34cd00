import path from 'node:path';
import type { EntryFacts } from '../../timeline/entry.ts';
import type { HeldFiles } from '../held/held-files.ts';
import { describeRefusedHosts, type Networks } from '../network/networks.ts';
import type { Authorization } from './bounds.ts';
import type { Confinement } from './confinement.ts';
import { explainSandboxError } from './explain-error.ts';

const maxHeldShown = 20;

/** The fields by which a result tells what the sandbox did. */
export interface SandboxReport {
  held?: string[] | undefined;
  sandbox?: string | undefined;
}

/** What the timeline keeps of it. */
export function sandboxFacts(
  { level, bounds }: Authorization,
  confinement: Confinement | undefined,
  { held }: SandboxReport = {},
): Partial<EntryFacts> {
  if (!confinement) return level === 'full' || bounds ? {} : { isUnsandboxed: true };
  return {
    ...(confinement.hosts.size > 0 && { hosts: Object.fromEntries(confinement.hosts) }),
    ...(held && { held }),
  };
}

export function reportOn(
  confinement: Confinement,
  { output, hasFailed }: { output: string; hasFailed: boolean },
  { heldFiles, networks }: { heldFiles: HeldFiles; networks: Networks },
): SandboxReport {
  const { holder, cwd, view, roots } = confinement.plan;
  const text = `${holder.command}\n${output}`;
  if (hasFailed) networks.noteLoopbackServices(confinement, text);
  const refused = [...confinement.hosts].flatMap(([host, isAllowed]) => (isAllowed ? [] : host));
  const hiddenFiles = roots.flatMap(({ secrets }) => [...secrets.hidden]);
  const { problem, wasConfigWritten } = confinement;
  const notes = [
    problem && `It was ended, because the sandbox could not protect a path from it: ${problem}.`,
    heldFiles.describe(holder.scope, cwd),
    refused.length > 0
      ? describeRefusedHosts(holder.scope, refused.slice(0, 5))
      : explainSandboxError({
          text,
          command: holder.command,
          hasFailed,
          wasConfigWritten,
          sight: { view, cwd, hiddenFiles },
        }),
  ];
  const held = heldFiles.pathsFor(holder.scope, cwd).slice(0, maxHeldShown);
  return {
    held: held.length > 0 ? held.map((each) => path.relative(cwd, each)) : undefined,
    sandbox: notes.filter(Boolean).join(' ') || undefined,
  };
}
