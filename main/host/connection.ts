import type { ConnectionSummary } from '../contract/control/host.ts';
import type { Caller } from '../core/access/caller.ts';
import type { EndReason } from '../core/changes.ts';
import { Failure, toFailure } from '../core/failure.ts';
import type { ClientLine } from '../core/mounts/client-line.ts';
import type { Params, Reply } from '../core/mounts/session/peer.ts';
import type { BridgePreamble } from '../link/preamble.ts';
import { failureResult, type Tool } from '../servers/tool.ts';
import type { Calls } from './calls.ts';
import { identifyCaller, launchFolder } from './identify-caller.ts';
import { instructionsFor } from './instructions.ts';
import { ProjectServer } from './project-server.ts';
import type { Services } from './services.ts';

export interface ClientFacts {
  name: string;
  line: ClientLine;
  /** Asks the client for its first MCP root. Undefined if it offers none. */
  askForRoot: (() => Promise<string | undefined>) | undefined;
}

/** One bridge's time with this host, apart from the protocol that it is spoken in. */
export class Connection {
  readonly #preamble: BridgePreamble;
  readonly #tools: Map<string, Tool>;
  readonly #services: Services;
  readonly #calls: Calls;
  #identified: Promise<Caller> | undefined;
  #caller: Caller | undefined;
  #project: ProjectServer | undefined;
  #ended: Promise<void> | undefined;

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

  /** While there is one, a server may not ask anything of the client either. */
  get refusal(): Failure | undefined {
    return this.#services.pause.refusal;
  }

  instructions(client: ClientFacts): string {
    const likely = this.#callerWith(client.name);
    const mayUseMcpRoot = client.askForRoot !== undefined && !launchFolder(this.#preamble);
    return instructionsFor(likely, this.#services.access.reach(likely).folders, mayUseMcpRoot);
  }

  /** Fixes the working folder and the project, the first time that it is called. */
  identify(client: ClientFacts): Promise<Caller> {
    return (this.#identified ??= this.#identify(client));
  }

  isBuiltIn(tool: string): boolean {
    return this.#tools.has(tool);
  }

  async listTools(client: ClientFacts): Promise<object[]> {
    if (this.mountsServers) await this.identify(client);
    const mounted = (await this.#project?.listTools()) ?? [];
    return [...Array.from(this.#tools.values(), (tool) => tool.listing), ...mounted];
  }

  /** A mounted server's own error stays an error. What goes wrong here is a failed result. */
  async callTool(client: ClientFacts, params: Params, controller: AbortController): Promise<Reply> {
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

  /** A request for resources, prompts and the like, which only mounted servers have. */
  async forward(
    client: ClientFacts,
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
    return mounts.servers.length > 0 ? this.#calls.run(controller, ask) : ask().catch(toFailure);
  }

  notifyServers(method: string, params: Params | undefined): void {
    this.#project?.router.notify(method, params);
  }

  end(reason: EndReason): Promise<void> {
    return (this.#ended ??= this.#end(reason));
  }

  async #end(reason: EndReason): Promise<void> {
    const caller = await this.#identified;
    if (this.#project) this.#services.projects.unmount(this.#project.mounts);
    if (caller) this.#services.changes.emit('callerLeft', caller, reason);
    this.#services.changes.emit('connections');
  }

  async #identify({ name, line, askForRoot }: ClientFacts): Promise<Caller> {
    const mcpRoot = launchFolder(this.#preamble) ? undefined : await askForRoot?.();
    this.#caller = this.#callerWith(name, mcpRoot);
    if (this.mountsServers && !this.#ended) {
      this.#project = new ProjectServer(this.#services.projects.mount(this.#caller, line));
    }
    this.#services.changes.emit('callerJoined', this.#caller);
    this.#services.changes.emit('connections');
    return this.#caller;
  }

  #callerWith(name: string, mcpRoot?: string): Caller {
    const markers = this.#services.preferences.values.projectRootMarkers;
    return identifyCaller(this.#preamble, { name, mcpRoot }, markers);
  }
}
