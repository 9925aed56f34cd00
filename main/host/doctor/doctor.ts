import { Failure, toFailure } from '../../core/failure.ts';
import { waitAtMost } from '../../core/wait.ts';
import { type Check, type Finding, type Patient, problem } from './check.ts';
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
  checkPause,
  checkRoots,
  checkStateFolder,
} from './state-checks.ts';

const checkLimitMs = 30_000;

/** In order. The folder comes first, because opening the store resets its permissions. */
const checks: Record<string, Check> = {
  'state folder': checkStateFolder,
  sqlite: checkSqlite,
  host: checkHost,
  roots: checkRoots,
  pause: checkPause,
  damage: checkDamage,
  ripgrep: checkRipgrep,
  sandbox: checkSandbox,
  desktop: checkDesktop,
  clients: checkClients,
  path: checkPath,
};

/** `deckhand doctor`. Nothing here loads the store up front, so it also runs when that is broken. */
export async function examine(stateFolder: string): Promise<(Finding & { check: string })[]> {
  let isStoreShut = false;
  const patient: Patient = {
    stateFolder,
    async ask(work) {
      if (isStoreShut) return [];
      try {
        const { withControl } = await import('../control/with-control.ts');
        return await withControl(stateFolder, work);
      } catch (error) {
        isStoreShut = true;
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
    const running = Promise.try(check, patient).catch((error: unknown) => [
      problem(toFailure(error).message),
    ]);
    const findings = (await waitAtMost(running, checkLimitMs)) ?? [
      problem(`No answer in ${checkLimitMs / 1000} s.`),
    ];
    all.push(...findings.map((finding) => ({ check: name, ...finding })));
  }
  return all;
}
