import type { ConnectionSummary } from '../contract/control/host.ts';
import type { Caller } from '../core/access/caller.ts';
import type { EndReason } from '../core/access/events.ts';
import type { BridgePreamble } from '../ipc/preamble.ts';
import type { Params, Reply } from '../mcp/json-rpc.ts';
import type { ClientInfo, ConnectionHandler } from '../mcp/server/handler.ts';
import { waitAtMost } from '../platform/async.ts';
import { Failure, toFailure } from '../platform/errors.ts';
import { findHungMount } from '../platform/hung-mounts.ts';
import { ProjectServer } from '../servers/project/project-server.ts';
import { failureResult, type Tool } from '../servers/tool.ts';
import type { Calls } from './calls.ts';
import { identifyCaller, launchFolder } from './identify-caller.ts';
import { instructionsFor } from './instructions.ts';
import type { Services } from './wiring/services.ts';

const identifyTimeoutMs = 2000;

/** One bridge's time with this host, apart from the protocol that it is spoken in. */
export class Connection implements ConnectionHandler {
  readonly #preamble: BridgePreamble;
  readonly #tools: Map<string, Tool>;
  readonly #services: Services;
  readonly #calls: Calls;
  #identified: Promise<Caller> | undefined;
  #caller: Caller | undefined;
  #project: ProjectServer | undefined;
  #ended: Promise<void> | undefined;
  #isGone = false;

  constructor(
    preamble: BridgePreamble,
    tools: Map<string, Tool>,
    services: Services,
    calls: Calls,
  ) {
    this.#preamble = preamble;
    this.#tools = tools;
    this.#services = services;
    this.#calls = calls;
  }

  get summary(): ConnectionSummary | undefined {
    if (!this.#caller) return undefined;
    const { id, client, project = null, workingFolder } = this.#caller;
    return { id, client, project, workingFolder };
  }

  get mountsServers(): boolean {
    return this.#preamble.servers.includes('project');
  }

  get refusal(): Failure | undefined {
    return this.#services.pause.refusal;
  }

  instructions(client: ClientInfo): string {
    const likely = this.#callerWith(client.name);
    const mayUseMcpRoot = client.askForRoot !== undefined && !launchFolder(this.#preamble);
    return instructionsFor(likely, this.#services.access.reach(likely), mayUseMcpRoot);
  }

  identify(client: ClientInfo): Promise<Caller> {
    return (this.#identified ??= this.#identify(client));
  }

  isBuiltIn(tool: string): boolean {
    return this.#tools.has(tool);
  }

  async listTools(client: ClientInfo): Promise<object[]> {
    if (this.mountsServers) await this.identify(client);
    const mounted = (await this.#project?.listTools()) ?? [];
    return [...Array.from(this.#tools.values(), (tool) => tool.listing), ...mounted];
  }

  async callTool(client: ClientInfo, params: Params, controller: AbortController): Promise<Reply> {
    const { signal } = controller;
    const reply = await this.#calls.run(controller, async () => {
      const name = String(params['name']);
      const caller = this.#caller ?? (await this.identify(client));
      const tool = this.#tools.get(name);
      if (tool) return { result: await tool.call(params['arguments'] ?? {}, { caller, signal }) };
      const proxied = await this.#project?.callTool(params, signal);
      if (proxied) return proxied;
      throw new Failure('unknown_tool', `There is no tool "${name}". List the tools again.`);
    });
    return reply instanceof Failure ? { result: failureResult(reply) } : reply;
  }

  async forward(
    client: ClientInfo,
    method: string,
    params: Params,
    controller: AbortController,
  ): Promise<Reply | Failure> {
    await this.identify(client);
    if (!this.#project) return new Failure('stopped', 'The connection has ended.');
    const { mounts, router } = this.#project;
    await mounts.opened;
    const ask = (): Promise<Reply> => router.request(method, params, controller.signal);
    // Clients list on connecting. With nobody to ask, that is no work to show or to refuse.
    const isIdle = mounts.servers.length === 0 && (!this.refusal || method.endsWith('/list'));
    return isIdle ? ask().catch(toFailure) : this.#calls.run(controller, ask);
  }

  notifyServers(method: string, params: Params | undefined): void {
    this.#project?.router.notify(method, params);
  }

  end(reason: EndReason): Promise<void> {
    return (this.#ended ??= this.#end(reason));
  }

  async #end(reason: EndReason): Promise<void> {
    // It may be waiting for a folder that hangs.
    await waitAtMost(Promise.resolve(this.#identified), identifyTimeoutMs);
    this.#isGone = true;
    const caller = this.#caller;
    if (this.#project) this.#services.projects.unmount(this.#project.mounts);
    if (caller) this.#services.events.emit('callerLeft', caller, reason);
    this.#services.events.emit('connections');
  }

  async #identify({ name, channel, askForRoot }: ClientInfo): Promise<Caller> {
    const mcpRoot = launchFolder(this.#preamble) ? undefined : await askForRoot?.();
    await findHungMount(launchFolder(this.#preamble) ?? mcpRoot ?? this.#preamble.cwd)?.recovered;
    this.#caller = this.#callerWith(name, mcpRoot);
    if (this.#isGone) return this.#caller;
    if (this.mountsServers && !this.#ended) {
      this.#project = new ProjectServer(
        this.#services.projects.mount(this.#caller, channel),
        this.#services.calls,
      );
    }
    this.#services.events.emit('callerJoined', this.#caller);
    this.#services.events.emit('connections');
    return this.#caller;
  }

  #callerWith(name: string, mcpRoot?: string): Caller {
    const markers = this.#services.preferences.values.projectRootMarkers;
    return identifyCaller(this.#preamble, { name, mcpRoot }, markers);
  }
}
