import { z } from 'zod';
import type { OAuthSettings } from '../../../mcp/client/http-address.ts';
import { Failure } from '../../../platform/errors.ts';
import { validate } from '../../../platform/validate.ts';

export interface StdioConfig {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string | undefined;
}

export interface HttpConfig {
  transport: 'http';
  url: string;
  isSse: boolean;
  headers: Record<string, string>;
  oauth: OAuthSettings;
}

export type ServerConfig = StdioConfig | HttpConfig;

const word = z.string().regex(/^[^\0]*$/, 'cannot hold a NUL character');
const value = z.union([word, z.number(), z.boolean()], 'expected a string').transform(String);

// Other fields belong to other readers of the same file, and are let be.
const fieldsSchema = z.object({
  type: z.enum(['stdio', 'http', 'streamable-http', 'sse']).optional(),
  command: word.optional(),
  args: z.array(value).default([]),
  env: z.record(z.string().regex(/^[^=\0]+$/), value).default({}),
  cwd: word.optional(),
  url: word.optional(),
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), value).default({}),
  oauth: z
    .object({
      clientId: word.optional(),
      clientSecret: word.optional(),
      clientMetadataUrl: word.optional(),
      scopes: z.union([z.array(word), word.transform((all) => all.split(/[\s,]+/))]).optional(),
      callbackPort: z.int().min(1).max(65_535).optional(),
    })
    .or(z.boolean().transform(() => ({})))
    .default({}),
  disabled: z.boolean().optional(),
  enabled: z.boolean().optional(),
});

/** What an entry asks for, with its variables still to be expanded. Throws if it is broken. */
export function toServerConfig(entry: unknown): ServerConfig {
  const given = Object.entries(validate(z.looseObject({}), entry));
  for (const [name] of given) {
    const meant = name.trim().toLowerCase();
    if (name !== meant && Object.hasOwn(fieldsSchema.shape, meant)) {
      throw invalid(`"${name}" must be spelled "${meant}".`);
    }
  }
  const fields = Object.fromEntries(given.filter(([, field]) => field !== null));
  const { type, command, args, env, cwd, url, headers, oauth } = validate(fieldsSchema, fields);
  if (url) {
    if (!url.includes('${')) toHttpUrl(url);
    return { transport: 'http', url, isSse: type === 'sse', headers, oauth };
  }
  if (type && type !== 'stdio') throw invalid(`the type "${type}" needs a "url".`);
  if (!command?.trim()) throw invalid('it needs a "command" or a "url".');
  return { transport: 'stdio', command, args, env, cwd };
}

/** The messages leave the address out, because its variables may have held secrets. */
export function toHttpUrl(address: string): URL {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw invalid('"url" must be an absolute http or https address.');
  }
  if (url.username || url.password) {
    throw invalid('"url" cannot hold a user or password; send them in "headers".');
  }
  return url;
}

function invalid(cause: string): Failure {
  return new Failure('invalid_manifest', cause);
}
