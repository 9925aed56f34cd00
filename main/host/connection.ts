import type { ConnectionSummary } from '../contract/control/host.ts';
import type { Caller } from '../core/access/caller.ts';
import type { EndReason } from '../core/changes.ts';
import { Failure } from '../core/failure.ts';
import type { BridgePreamble } from '../link/preamble.ts';
import type { Tool, ToolResult } from '../servers/tool.ts';
import type { Calls } from './calls.ts';
import { identifyCaller, launchFolder } from './identify-caller.ts';
import { instructionsFor } from './instructions.ts';
import type { Services } from './services.ts';

export interface ClientFacts {
  name: string;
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

  instructions(client: ClientFacts): string {
    const likely = this.#callerWith(client.name);
    const mayUseMcpRoot = client.askForRoot !== undefined && !launchFolder(this.#preamble);
    return instructionsFor(likely, this.#services.access.reach(likely).folders, mayUseMcpRoot);
  }

  /** Fixes the working folder and the project, the first time that it is called. */
  identify(client: ClientFacts): Promise<Caller> {
    return (this.#identified ??= this.#identify(client));
  }

  listTools(): Tool['listing'][] {
    return Array.from(this.#tools.values(), (tool) => tool.listing);
  }

  callTool(
    client: ClientFacts,
    name: string,
    args: unknown,
    controller: AbortController,
  ): Promise<ToolResult> {
    return this.#calls.run(controller, async () => {
      const tool = this.#tools.get(name);
      if (!tool)
        throw new Failure('unknown_tool', `There is no tool "${name}". List the tools again.`);
      const caller = this.#caller ?? (await this.identify(client));
      return tool.call(args, { caller, signal: controller.signal });
    });
  }

  end(reason: EndReason): Promise<void> {
    return (this.#ended ??= this.#end(reason));
  }

  async #end(reason: EndReason): Promise<void> {
    const caller = await this.#identified;
    if (caller) this.#services.changes.emit('callerLeft', caller, reason);
    this.#services.changes.emit('connections');
  }

  async #identify({ name, askForRoot }: ClientFacts): Promise<Caller> {
    const mcpRoot = launchFolder(this.#preamble) ? undefined : await askForRoot?.();
    this.#caller = this.#callerWith(name, mcpRoot);
    this.#services.changes.emit('callerJoined', this.#caller);
    this.#services.changes.emit('connections');
    return this.#caller;
  }

  #callerWith(name: string, mcpRoot?: string): Caller {
    const markers = this.#services.preferences.values.projectRootMarkers;
    return identifyCaller(this.#preamble, { name, mcpRoot }, markers);
  }
}
