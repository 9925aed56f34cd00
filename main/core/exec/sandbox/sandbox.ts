import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Scope } from '../../../contract/access.ts';
import { Failure } from '../../../platform/errors.ts';
import { realPathOf } from '../../../platform/paths.ts';
import { clipAround } from '../../../platform/strings.ts';
import { scopeOf, type Caller } from '../../access/caller.ts';
import type { GrantStore } from '../../access/grant-store.ts';
import type { GuardedRoots } from '../held/guarded-roots.ts';
import type { HeldFiles } from '../held/held-files.ts';
import type { NetworkRules } from '../network/network-rules.ts';
import { loopbackPorts, type Networks } from '../network/networks.ts';
import type { Environment } from '../process/environment.ts';
import type { ProcessTree } from '../process/process-tree.ts';
import { requireProgram, type Program } from '../process/start-program.ts';
import { Availability } from './availability.ts';
import type { SandboxBounds } from './bounds.ts';
import { inBubblewrap } from './bubblewrap.ts';
import { Confinement } from './confinement.ts';
import { copyHomeSettings } from './home-settings.ts';
import { isRealFolder, planView } from './plan-rules.ts';
import { expirePrivateFolders, openPrivateFolder } from './private-folder.ts';
import { reportOn, type SandboxReport } from './report.ts';
import { inSeatbelt } from './seatbelt.ts';
import { findToolPaths } from './tool-folders.ts';
import { sandboxVariables } from './variables.ts';

/** Up to here, giving mounts to bubblewrap is quicker than adding them afterwards. */
const maxDirectMounts = 60;

interface SandboxDependencies {
  stateFolder: string;
  grants: GrantStore;
  guardedRoots: GuardedRoots;
  heldFiles: HeldFiles;
  networks: Networks;
  networkRules: NetworkRules;
}

export interface ConfineOptions {
  caller: Caller;
  bounds: SandboxBounds;
  cwd: string;
  /** What the user is told that it runs. */
  command: string;
  isCommand: boolean;
  /** Set whatever else is dropped or replaced. */
  chosenVariables?: Environment | undefined;
}

interface InheritedJob {
  id: string;
  options: ConfineOptions;
  tree: ProcessTree;
}

export interface Confined {
  program: Program;
  confinement: Confinement;
  /** To be called once it has started. */
  attach: (tree: ProcessTree) => void;
}

/** Confines programs by the OS, and keeps track of them. */
export class Sandbox {
  readonly availability = new Availability();
  readonly #deps: SandboxDependencies;
  readonly #privateFolders: string;
  readonly #running = new Set<Confinement>();
  #resuming: Promise<unknown> | undefined;

  constructor(deps: SandboxDependencies) {
    this.#deps = deps;
    this.#privateFolders = path.join(deps.stateFolder, 'sandbox');
  }

  /** Whoever gets this must call `release` once none of its processes is left. */
  async confine(request: Program, options: ConfineOptions): Promise<Confined> {
    await Promise.all([this.availability.require(), this.#resuming]);
    const { networks, networkRules } = this.#deps;
    const home = realPathOf(request.environment['HOME'] || homedir());
    const chosen = { ...request.environment, ...options.chosenVariables };
    const tools = findToolPaths(chosen, home, requireProgram({ ...request, environment: chosen }));
    const confinement = this.#plan(randomUUID().slice(0, 8), options, home, tools);
    const { id, view, roots, privateFolder, holder } = confinement.plan;
    try {
      const [gateway] = await Promise.all([
        networks.join(confinement, privateFolder.path, request.environment),
        copyHomeSettings(
          home,
          privateFolder.home,
          process.platform === 'darwin' ? privateFolder.home : home,
        ),
        ...roots.map((root) => root.join(confinement)),
      ]);
      confinement.lockExisting();
      const overmounts = confinement.overmounts();
      const variables = sandboxVariables(request.environment, { id, home, privateFolder, gateway });
      const confined = { ...request, environment: { ...variables, ...options.chosenVariables } };
      const { holderPid, proxyPort } = gateway;
      if (holderPid === undefined) {
        const allowed = loopbackPorts(networkRules, holder.scope);
        const profile = {
          view,
          overmounts,
          ports: allowed && [proxyPort, ...allowed],
          socketFolder: privateFolder.temp,
        };
        return {
          program: await inSeatbelt(confined, profile),
          confinement,
          attach: (tree) => confinement.attach(tree, false),
        };
      }
      const isWaiting = overmounts.length + view.foldersToPin(overmounts).length > maxDirectMounts;
      const { forbidsNamespaces } = this.availability;
      const layout = {
        view,
        overmounts: isWaiting ? undefined : overmounts,
        mounts: privateFolder.mounts,
        holderPid,
        forbidsNamespaces,
      };
      return {
        program: inBubblewrap(confined, layout),
        confinement,
        attach: (tree) => confinement.attach(tree, isWaiting),
      };
    } catch (error) {
      await this.release(confinement);
      throw error;
    }
  }

  /** Takes up the sandboxes that an earlier host left, and judges what they wrote meanwhile. */
  resume(orphansKilled: Promise<void>, jobs: InheritedJob[]): Promise<Confinement[]> {
    const resuming = orphansKilled.then(() => this.#resume(jobs));
    this.#resuming = resuming.catch(() => undefined);
    return resuming;
  }

  async #resume(jobs: InheritedJob[]): Promise<Confinement[]> {
    const { guardedRoots, heldFiles, networks } = this.#deps;
    const left = guardedRoots.leftByLastHost();
    for (const { root, holder, locks } of left) {
      const [guarded] = guardedRoots.of(isRealFolder(root) ? [root] : [], []);
      await guarded?.judgeLeftovers(holder, locks).catch(console.error);
    }
    heldFiles.askAll();
    return Promise.all(
      jobs.map(async ({ id, options, tree }) => {
        const confinement = this.#plan(id, options, homedir(), []);
        const { roots, privateFolder } = confinement.plan;
        for (const lock of left.flatMap(({ locks }) => locks)) confinement.locks.add(lock);
        confinement.attach(tree, false);
        const joining = [
          networks.join(confinement, privateFolder.path),
          ...roots.map((root) => root.join(confinement)),
        ];
        await Promise.all(joining).then(
          () => confinement.onChange(),
          (error: Error) => confinement.abort(error.message),
        );
        return confinement;
      }),
    );
  }

  /** For when a command has exited. What it has left running stays under guard. */
  async finish(confinement: Confinement): Promise<void> {
    for (const root of confinement.plan.roots) await root.settle(confinement, false);
    confinement.isForeground = false;
  }

  async release(confinement: Confinement): Promise<void> {
    for (const root of confinement.plan.roots) await root.settle(confinement, true);
    this.#deps.networks.leave(confinement);
    this.#running.delete(confinement);
  }

  /** Throws while held files wait, so that no commit can record them as reverted. */
  async requireNothingHeld(caller: Caller, cwd: string, signal: AbortSignal): Promise<void> {
    await this.#resuming;
    await this.#deps.guardedRoots.catchUp(cwd);
    const waiting = await this.#deps.heldFiles.waitForAnswer(scopeOf(caller), cwd, signal);
    if (waiting) throw new Failure('approval_required', waiting);
  }

  report(confinement: Confinement, outcome: { output: string; hasFailed: boolean }): SandboxReport {
    return reportOn(confinement, outcome, this.#deps);
  }

  expire(before: number, jobScopes: Scope[]): Promise<void> {
    const inUse = [...jobScopes, ...Array.from(this.#running, ({ holder }) => holder.scope)];
    return expirePrivateFolders(this.#privateFolders, before, inUse);
  }

  #plan(id: string, options: ConfineOptions, home: string, tools: string[]): Confinement {
    const { stateFolder, grants, guardedRoots } = this.#deps;
    const { caller, bounds, cwd, isCommand } = options;
    const { client, workingFolder } = caller;
    const holder = {
      scope: scopeOf(caller),
      client,
      session: caller.id,
      command: clipAround(options.command, 0, 300),
    };
    const privateFolder = openPrivateFolder(this.#privateFolders, holder.scope);
    const view = planView({
      bounds,
      home,
      tools,
      allRoots: grants.folders,
      stateFolder,
      privateFolder,
    });
    const roots = guardedRoots.of(
      bounds.writable.filter(isRealFolder),
      bounds.readOnly.filter(isRealFolder),
    );
    const confinement = new Confinement({
      id,
      holder,
      cwd,
      workingFolder,
      bounds,
      view,
      privateFolder,
      roots,
      isCommand,
    });
    this.#running.add(confinement);
    return confinement;
  }
}
