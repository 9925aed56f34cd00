import { z } from 'zod';
import { levelSchema, type Refusal, type Root } from '../access.ts';
import { method, text } from './method.ts';

export interface ListedRoot extends Root {
  missing: boolean;
  /** The connected clients that reach it. */
  clients: string[];
}

export const accessMethods = {
  setPaused: method({ paused: z.boolean() })(),
  listProblems: method({})<string[]>(),
  /** Why there is no sandbox and how to get it. Without `test`, only what is known already. */
  getSandboxProblem: method({ test: z.boolean() })<string | null>(),
  listRoots: method({})<ListedRoot[]>(),
  addRoot: method({
    path: text,
    level: levelSchema,
    scope: text.optional(),
    shared: z.boolean().optional(),
  })<Root>(),
  removeRoot: method({ path: text })(),
  approveRequest: method({ id: text, level: levelSchema, folder: text.optional() })(),
  refuseRequest: method({ id: text })(),
  listRefusals: method({})<Refusal[]>(),
  clearRefusal: method({ folder: text.nullable(), scope: text })(),
};
