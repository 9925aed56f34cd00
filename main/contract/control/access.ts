import { z } from 'zod';
import {
  granteeSchema,
  levelSchema,
  type Grant,
  type GrantLevel,
  type Refusal,
  type Scope,
} from '../access.ts';
import { method, text } from './method.ts';

/** A folder with at least one grant. */
export interface ListedRoot {
  path: string;
  grants: Grant[];
  /** That of its own grant or, without one, the highest. */
  level: GrantLevel;
  /** Whether it has a grant for everyone. */
  shared: boolean;
  /** The other projects and the clients that have a grant. */
  scopes: Scope[];
  missing: boolean;
  /** The connected clients that reach it. */
  clients: string[];
}

/** What an action will do, in whole sentences. */
export interface Preview {
  effects: string[];
  /** If there are any, the user must confirm first. */
  warnings: string[];
}

const grantFields = {
  folder: text,
  grantee: granteeSchema,
  level: levelSchema,
  /** Also lets the folder's own project in, if no grant does yet. */
  includeOwn: z.boolean().optional(),
};

/** Without a grantee, all of the folder's grants. */
const revokeFields = { folder: text, grantee: granteeSchema.optional() };

export const accessMethods = {
  setPaused: method({ paused: z.boolean() })(),
  listProblems: method({})<string[]>(),
  /** Why there is no sandbox and how to get it. Without `test`, only what is known already. */
  getSandboxProblem: method({ test: z.boolean() })<string | null>(),
  listRoots: method({})<ListedRoot[]>(),
  /** Those with a connected client, and no access, request or refusal. */
  listUnapprovedProjects: method({})<{ project: string; clients: string[] }[]>(),
  previewGrant: method(grantFields)<Preview>(),
  setGrant: method(grantFields)(),
  previewRevoke: method(revokeFields)<Preview>(),
  revokeGrants: method(revokeFields)(),
  listRefusals: method({})<Refusal[]>(),
  clearRefusal: method({ folder: text.nullable(), scope: text })(),
};
