import { z } from 'zod';
import { levelSchema, type GrantLevel, type Level, type Scope } from '../access.ts';
import { baseName } from '../wording.ts';
import type { Preview } from './access.ts';
import { entryLines } from './entry-lines.ts';
import { method, text } from './method.ts';
import type { EntrySummary } from './projects.ts';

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
  entry: EntrySummary;
}

export type RequestDetails = (FolderRequest | ServerRequest | { kind: 'screenshot' }) & {
  client: string;
  scope: Scope;
  /** What the agent is trying to do, as in "run: npm test". */
  purpose: string;
};

/** A question that waits for the user. It never changes, so an answer is to what was shown. */
export type ApprovalRequest = RequestDetails & { id: string };

/** What a request for a folder lets the user choose. */
export const choicesSchema = z.object({ level: levelSchema.optional(), folder: text.optional() });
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
    case 'screenshot':
      return `${client} asks to take screenshots`;
  }
}

/** All that the user must see before allowing it. */
export function requestLines(request: ApprovalRequest): string[] {
  const { client, scope, purpose } = request;
  if (request.kind === 'server')
    return [`Project: ${request.project}`, ...entryLines(request.entry)];
  const folder = request.kind === 'folder' ? request.folder : null;
  return [
    ...(folder ? [`Folder: ${folder}`] : []),
    ...(scope === folder || scope === client ? [] : [`Working in: ${scope}`]),
    `It wants to ${purpose}`,
  ];
}

/** The button that allows it as it was asked. */
export function allowLabel(request: ApprovalRequest): string {
  switch (request.kind) {
    case 'folder':
      return `Allow ${request.level}`;
    case 'server':
      return `Trust ${request.entry.name}`;
    case 'screenshot':
      return 'Allow screenshots of every window';
  }
}
