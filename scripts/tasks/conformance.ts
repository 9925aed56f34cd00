import { runProgram } from '../run-program.ts';
import { offlineArguments } from '../setup/network-namespace.ts';
import { build } from './build.ts';

const REVISIONS = ['2025-11-25', '2026-07-28'];

/** The protocol's own suite, with a real bridge and host for its client. Its servers listen on every interface. */
export async function conformance(scenarios: string[]): Promise<void> {
  const offline = await offlineArguments();
  await build();
  const command = `${process.execPath} test/conformance/fixtures/client.ts`;
  for (const revision of REVISIONS) {
    const chosen = scenarios[0]
      ? ['--scenario', scenarios[0], '--spec-version', revision]
      : ['--requirements', revision];
    // It starts all of a revision's scenarios at once.
    await runProgram('unshare', [
      ...offline,
      'conformance',
      'client',
      '--command',
      command,
      '--timeout',
      '240000',
      ...chosen,
    ]);
  }
}
