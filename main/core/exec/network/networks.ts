import { isIP } from 'node:net';
import path from 'node:path';
import type { Scope } from '../../../contract/access.ts';
import { Failure } from '../../../platform/errors.ts';
import { quote } from '../../../platform/shell-quote.ts';
import type { HostEvents } from '../../access/events.ts';
import type { Question, Requests } from '../../access/requests.ts';
import type { Environment } from '../process/environment.ts';
import { GatewayClient } from './gateway-client.ts';
import { formatHost, matchesHost, type Endpoint } from './host-pattern.ts';
import type { NetworkRules } from './network-rules.ts';
import type { Connection, GatewayInfo, UpstreamProxies } from './protocol.ts';
import { listeningPorts, portsOfProcess } from './socket-tables.ts';

const lingerMs = 5 * 60_000;
/** Package managers give up on a connection after about a minute. */
const answerTimeoutMs = 45_000;
const maxHostsNoted = 50;

/** One sandbox, as the network sees it. */
export interface NetworkUser {
  id: string;
  holder: { scope: Scope; client: string; command: string };
  /** Whether it got through to each host that it tried. */
  hosts: Map<string, boolean>;
}

interface NetworksDependencies {
  gatewayScript: string;
  networkRules: NetworkRules;
  requests: Requests;
  events: HostEvents;
}

interface Network {
  gateway: Promise<GatewayClient>;
  opened?: GatewayClient;
  users: Set<NetworkUser>;
  /** What the gateway was last told. */
  settings?: string;
  closing?: NodeJS.Timeout;
}

/** Each project's network, and what may leave it. */
export class Networks {
  readonly #deps: NetworksDependencies;
  readonly #byScope = new Map<Scope, Network>();

  constructor(deps: NetworksDependencies) {
    this.#deps = deps;
    deps.events.on('network', () => deps.requests.closeSettled());
  }

  /** `folder` is the project's private one. Without an environment, the user's proxies stay as they are. */
  async join(user: NetworkUser, folder: string, environment?: Environment): Promise<GatewayInfo> {
    const network = this.#byScope.get(user.holder.scope) ?? this.#open(user.holder.scope, folder);
    clearTimeout(network.closing);
    network.users.add(user);
    const gateway = await network.gateway;
    const [allowed, upstream] = [
      this.#deps.networkRules.allowedFor(user.holder.scope),
      environment && upstreamOf(environment),
    ];
    // A service on the user's loopback may have started a moment ago.
    const hasLoopback = allowed.some(({ name }) => name === 'localhost' || name === '*');
    if (
      network.settings !== (network.settings = JSON.stringify([allowed, upstream])) ||
      hasLoopback
    )
      await gateway.configure(allowed, upstream);
    const info = await gateway.ready;
    if (info) return info;
    throw new Failure('failed', "The sandbox's network could not be set up.");
  }

  leave(user: NetworkUser): void {
    const network = this.#byScope.get(user.holder.scope);
    if (network?.users.delete(user) && network.users.size === 0)
      network.closing = setTimeout(() => this.#close(user.holder.scope), lingerMs).unref();
  }

  /** Resolves once the rules, and the ports that have been opened so far, are in force. */
  async settle(only?: Scope): Promise<void> {
    for (const [scope, { opened }] of this.#byScope)
      if (!only || scope === only)
        await opened?.configure(this.#deps.networkRules.allowedFor(scope));
  }

  /** The ports of a sandbox that the user's browser can reach. */
  portsOf(scope: Scope, pid: number): number[] {
    return portsOfProcess(pid, this.#byScope.get(scope)?.opened?.forwarded ?? []);
  }

  /** A connection to loopback is refused with no trace, so this goes by the ports that a failure names. */
  noteLoopbackServices(user: NetworkUser, text: string): void {
    const named = new Set(
      text.match(/(?<=(?:localhost|127\.0\.0\.1|::1|\bport)\W{1,3})\d{2,5}\b/gi)?.map(Number),
    );
    if (named.size === 0) return;
    const own = this.#byScope.get(user.holder.scope)?.opened?.forwarded ?? [];
    for (const { port } of listeningPorts('self')) {
      const endpoint = { name: 'localhost', port };
      const isAllowed = this.#deps.networkRules.allows(user.holder.scope, endpoint);
      if (!named.has(port) || isAllowed || own.some((each) => each.port === port)) continue;
      user.hosts.set(formatHost(endpoint), false);
      if (isAllowed === undefined)
        this.#deps.requests.raise(this.#question(user.holder.scope, user, endpoint));
    }
  }

  close(): void {
    for (const scope of this.#byScope.keys()) this.#close(scope);
  }

  #open(scope: Scope, folder: string): Network {
    const users = new Set<NetworkUser>();
    const gateway = GatewayClient.open(this.#deps.gatewayScript, folder, {
      onAsk: (connection) => this.#decide(scope, [...users], connection),
      onPorts: () => this.#deps.events.emit('jobs'),
    });
    const network: Network = { gateway, users };
    this.#byScope.set(scope, network);
    const forget = (): unknown =>
      this.#byScope.get(scope) === network && this.#byScope.delete(scope);
    gateway.then((opened) => (network.opened = opened).closed).then(forget, forget);
    return network;
  }

  #close(scope: Scope): void {
    const network = this.#byScope.get(scope);
    this.#byScope.delete(scope);
    clearTimeout(network?.closing);
    network?.gateway.then(
      (gateway) => gateway.close(network.users.size === 0),
      () => undefined,
    );
  }

  async #decide(
    scope: Scope,
    users: NetworkUser[],
    connection: Connection,
  ): Promise<string | undefined> {
    const { networkRules: rules, requests } = this.#deps;
    const own = users.find(({ id }) => id === connection.sandboxId);
    const host = hostToAllow(connection);
    const note = (isAllowed: boolean): void => {
      for (const { hosts } of own ? [own] : users)
        if (hosts.size < maxHostsNoted || hosts.has(host)) hosts.set(host, isAllowed);
    };
    if (rules.allows(scope, connection) === undefined) {
      // The command may end, or time out, while the user thinks.
      note(false);
      await requests.ask(
        this.#question(scope, own ?? users.at(-1), connection),
        undefined,
        answerTimeoutMs,
      );
    }
    const isAllowed = rules.allows(scope, connection) === true;
    note(isAllowed);
    return isAllowed ? undefined : describeRefusedHosts(scope, [host]);
  }

  #question(
    scope: Scope,
    user: NetworkUser | undefined,
    endpoint: Endpoint & Pick<Connection, 'resolvedFrom'>,
  ): Question {
    const { networkRules: rules } = this.#deps;
    const host = hostToAllow(endpoint);
    const { client = 'A job', command = 'a program' } = user?.holder ?? {};
    const resolvedFrom = endpoint.resolvedFrom ?? null;
    return {
      key: JSON.stringify(['host', scope, host]),
      details: { kind: 'host', host, resolvedFrom, client, scope, purpose: `run: ${command}` },
      plan: ({ forAll }) => ({
        effects: [
          `Sandboxed commands in ${forAll ? 'every project' : scope} can reach ${host}, and send it what they can read.`,
        ],
        warnings: [],
        apply: async () => {
          rules.set({ scope: forAll ? null : scope, host, isAllowed: true });
          await this.settle();
        },
      }),
      refuse: () => void rules.set({ scope, host, isAllowed: false }),
      isSettled: () => rules.allows(scope, endpoint) !== undefined,
    };
  }
}

export function describeRefusedHosts(scope: Scope, hosts: string[]): string {
  const folder = path.isAbsolute(scope) ? ` ${quote(scope)}` : '';
  const commands = hosts.map((host) => `deckhand network allow ${quote(host)}${folder}`);
  return `The sandbox reaches only hosts that the user has allowed, and not ${hosts.join(', ')}. They can run: ${commands.join('; ')}`;
}

/** The ports on the user's loopback that a project may reach, or undefined for all of them. */
export function loopbackPorts(rules: NetworkRules, scope: Scope): number[] | undefined {
  const ports = rules
    .allowedFor(scope)
    .filter((rule) => matchesHost({ ...rule, port: undefined }, { name: 'localhost', port: 0 }));
  return ports.every(({ port }) => port !== undefined)
    ? ports.map(({ port }) => Number(port))
    : undefined;
}

/** A web site is allowed by its name. Anything else is one service, on one port. */
function hostToAllow({ name, port }: Endpoint): string {
  const isWebSite = (port === 80 || port === 443) && name !== 'localhost' && !isIP(name);
  return formatHost({ name, port: isWebSite ? undefined : port });
}

function upstreamOf(environment: Environment): UpstreamProxies {
  const valueOf = (name: string): string | undefined =>
    environment[name] || environment[name.toUpperCase()];
  const all = valueOf('all_proxy');
  return {
    http: valueOf('http_proxy') || all,
    https: valueOf('https_proxy') || all,
    noProxy: valueOf('no_proxy'),
  };
}
