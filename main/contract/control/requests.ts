import { z } from 'zod';
import { levelSchema, type GrantLevel, type Level, type Scope } from '../access.ts';
import { baseName, counted } from '../wording.ts';
import type { Preview } from './access.ts';
import { serverLines } from './server-lines.ts';
import { method, text } from './method.ts';
import type { ManifestEntrySummary } from './projects.ts';

interface FolderRequest {
  kind: 'folder';
  /** Null when the client named no folder, so the user picks one. */
  folder: string | null;
  level: Level;
  /** What the client has there already. */
  heldLevel: GrantLevel;
}

interface ServerRequest {
  kind: 'server';
  project: string;
  entry: ManifestEntrySummary;
}

interface SignInRequest {
  kind: 'sign-in';
  /** Null for a user-level server. */
  project: string | null;
  server: string;
}

interface HostRequest {
  kind: 'host';
  host: string;
  /** For a private address: the allowed name that resolved to it. */
  resolvedFrom: string | null;
}

interface CommandRequest {
  kind: 'command';
  command: string;
  folder: string;
}

interface HeldRequest {
  kind: 'held';
  folder: string;
  files: { path: string; diff: string }[];
}

export type RequestDetails = (
  | FolderRequest
  | ServerRequest
  | SignInRequest
  | HostRequest
  | CommandRequest
  | HeldRequest
  | { kind: 'screenshot' }
) & {
  client: string;
  scope: Scope;
  /** What the agent is trying to do, as in "run: npm test". */
  purpose: string;
};

/** A question that waits for the user. It never changes, so an answer is to what was shown. */
export type ApprovalRequest = RequestDetails & { id: string };

/** What a request for a folder or a host lets the user choose. */
export const choicesSchema = z.object({
  level: levelSchema.optional(),
  folder: text.optional(),
  forAll: z.boolean().optional(),
});
export type Choices = z.infer<typeof choicesSchema>;

export const requestMethods = {
  /** What allowing it would do. */
  previewRequest: method({ id: text, ...choicesSchema.shape })<Preview>(),
  allowRequest: method({ id: text, ...choicesSchema.shape })(),
  refuseRequest: method({ id: text })(),
};

/** One line, for a menu, a notification or a heading. */
export function requestTitle(request: ApprovalRequest): string {
  const { client } = request;
  switch (request.kind) {
    case 'folder':
      return `${client} asks for ${request.level} access to ${request.folder ? baseName(request.folder) : 'a folder'}`;
    case 'server':
      return `${baseName(request.project)} wants to mount the server ${request.entry.name}`;
    case 'sign-in':
      return `Needs sign-in: the server ${request.server}${request.project ? ` of ${baseName(request.project)}` : ''}`;
    case 'host':
      return `${baseName(request.scope)} asks to reach ${request.host}`;
    case 'command':
      return `${client} asks to run a command outside the sandbox`;
    case 'held':
      return `A change to ${request.files.length === 1 ? request.files[0]?.path : counted(request.files.length, 'self-running file')} in ${baseName(request.folder)} is held`;
    case 'screenshot':
      return `${client} asks to take screenshots`;
  }
}

/** All that the user must see before allowing it, but for the diffs of held files. */
export function requestLines(request: ApprovalRequest): string[] {
  const { client, scope, purpose } = request;
  if (request.kind === 'server')
    return [`Project: ${request.project}`, ...serverLines(request.entry)];
  if (request.kind === 'held')
    return [
      `Folder: ${request.folder}`,
      `It was made while ${client} used the sandbox to ${purpose}`,
      'Git, an editor or an agent would run it unasked. Refusing discards it.',
    ];
  const folder = 'folder' in request ? request.folder : null;
  return [
    ...(folder ? [`Folder: ${folder}`] : []),
    ...(scope === folder || scope === client ? [] : [`Working in: ${scope}`]),
    ...(request.kind === 'host' && request.resolvedFrom
      ? [`It is a private address, which ${request.resolvedFrom} leads to.`]
      : []),
    `It wants to ${purpose}`,
    ...(request.kind === 'command' ? request.command.split('\n').map((line) => `  ${line}`) : []),
  ];
}

/** The button that allows it as it was asked. */
export function allowLabel(request: ApprovalRequest): string {
  switch (request.kind) {
    case 'folder':
      return `Allow ${request.level}`;
    case 'server':
      return `Trust ${request.entry.name}`;
    case 'sign-in':
      return 'Sign in…';
    case 'host':
      return `Allow for ${baseName(request.scope)}`;
    case 'command':
      return 'Run it once';
    case 'held':
      return 'Keep the change';
    case 'screenshot':
      return 'Allow screenshots of every window';
  }
}
