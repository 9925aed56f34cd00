import { isIPv6 } from 'node:net';
import { Failure } from '../../../platform/errors.ts';

export interface Endpoint {
  /** In lower case and ASCII. An IPv6 address has no brackets, and loopback is `localhost`. */
  name: string;
  port: number;
}

/** A name may be `*`, or start with `*.`. Without a port it covers them all. */
export type HostPattern = Pick<Endpoint, 'name'> & { port: number | undefined };

const loopback = /^(.*\.)?localhost$|^(127\.0\.0\.1|0\.0\.0\.0|::1?)$/;

/** Takes a host as people type it, or a URL. */
export function parseHostPattern(given: string): HostPattern {
  const authority = given
    .trim()
    .replace(/^[a-z][\w+]*:\/\//i, '')
    .replace(/\/.*/, '');
  const [, wildcard = '', rest = '', digits] =
    /^(\*\.?)?(\[.*]|[^:]*)(?::(\d+))?$/.exec(isIPv6(authority) ? `[${authority}]` : authority) ??
    [];
  const port = digits === undefined ? undefined : Number(digits);
  const name = wildcard === '*' ? rest === '' && '' : canonicalName(rest);
  if (typeof name === 'string' && (port === undefined || (port > 0 && port < 65_536)))
    return { name: wildcard + name, port };
  const examples = 'example.com, *.example.com, localhost:5432 or *';
  throw new Failure('invalid_arguments', `"${given}" is not a host. Give one like ${examples}.`);
}

/** Undefined if it is no host name or address. */
export function canonicalName(given: string): string | undefined {
  if (/[@\\/?#%]/.test(given)) return undefined;
  const url = URL.parse(`http://${isIPv6(given) ? `[${given}]` : given}`);
  const name = url?.hostname.replaceAll(/^\[|]$|\.$/g, '');
  if (!name || !/^[\w.:-]{1,253}$/.test(name)) return undefined;
  return loopback.test(name) ? 'localhost' : name;
}

export function formatHost({ name, port }: HostPattern): string {
  const host = isIPv6(name) ? `[${name}]` : name;
  return port === undefined ? host : `${host}:${port}`;
}

export function matchesHost({ name, port }: HostPattern, endpoint: Endpoint): boolean {
  if (port !== undefined && port !== endpoint.port) return false;
  return name.startsWith('*') ? endpoint.name.endsWith(name.slice(1)) : name === endpoint.name;
}
