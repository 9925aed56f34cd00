import type { Scope } from '../access.ts';
import { method, text } from './method.ts';

export interface NetworkRule {
  /** Null for all projects. */
  scope: Scope | null;
  /** A name, an address or a pattern, with or without a port. */
  host: string;
  /** False for a refusal, which keeps agents from asking again. */
  isAllowed: boolean;
}

const rule = { host: text, scope: text.nullable() };

export const networkMethods = {
  listNetworkRules: method({})<NetworkRule[]>(),
  /** Returns the host as it is stored. */
  allowHost: method(rule)<string>(),
  /** Connections that needed the rule are cut. */
  removeNetworkRule: method(rule)(),
};

export function describeHost(host: string): string {
  return host === '*' ? 'every host' : host;
}
