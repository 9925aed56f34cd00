import { waitAtMost } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import { problem, type Check, type CheckContext, type Finding } from './check.ts';
import {
  checkClients,
  checkDesktop,
  checkPath,
  checkRipgrep,
  checkSandbox,
  checkSqlite,
} from './computer-checks.ts';
import {
  checkDamage,
  checkHost,
  checkKeychain,
  checkPause,
  checkRoots,
  checkStandIns,
  checkStateFolder,
} from './state-checks.ts';

const checkTimeoutMs = 30_000;

/** In order. The folder comes first, because opening the store resets its permissions. */
const checks: Record<string, Check> = {
  'state folder': checkStateFolder,
  sqlite: checkSqlite,
  host: checkHost,
  roots: checkRoots,
  pause: checkPause,
  damage: checkDamage,
  keychain: checkKeychain,
  ripgrep: checkRipgrep,
  sandbox: checkSandbox,
  'stand-ins': checkStandIns,
  desktop: checkDesktop,
  clients: checkClients,
  path: checkPath,
};

/** `deckhand doctor`. Nothing here loads the store up front, so it also runs when that is broken. */
export async function runChecks(stateFolder: string): Promise<(Finding & { check: string })[]> {
  let isStoreBroken = false;
  const context: CheckContext = {
    stateFolder,
    async ask(work) {
      if (isStoreBroken) return [];
      try {
        const { withControl } = await import('../with-control.ts');
        return await withControl(stateFolder, work);
      } catch (error) {
        isStoreBroken = true;
        const cause = error instanceof Failure ? error : toFailure(error, stateFolder);
        return [
          problem(
            `The store cannot be opened, so roots and the pause were not checked. ${cause.message}`,
          ),
        ];
      }
    },
  };

  const all = [];
  for (const [name, check] of Object.entries(checks)) {
    const running = Promise.try(check, context).catch((error: unknown) => [
      problem(toFailure(error).message),
    ]);
    const findings = (await waitAtMost(running, checkTimeoutMs)) ?? [
      problem(`No answer in ${checkTimeoutMs / 1000} s.`),
    ];
    all.push(...findings.map((finding) => ({ check: name, ...finding })));
  }
  return all;
}
