import { credentialPaths } from './credentials.ts';

const hiddenNames = credentialPaths.map((each) => RegExp.escape(each)).join('|');

const signs: [sign: RegExp, rule: string][] = [
  [
    /read-only file system|\bEROFS\b/i,
    'it can write only in the approved folders and $TMPDIR, and not to git hooks, git config or the settings of agents and editors',
  ],
  [
    /(\.mcp\.json|\.gitconfig)\W+is a directory|\bEISDIR\b.*\.(mcp\.json|gitconfig)/i,
    'a protected file cannot be created',
  ],
  [
    /resource busy|\bEBUSY\b/i,
    'protected paths, and the folders that hold them, cannot be replaced, moved or removed',
  ],
  [
    new RegExp(
      `permission denied|\\bEACCES\\b|unsupported file type|can only add regular files|/(${hiddenNames})\\b.*no such file`,
      'i',
    ),
    "secret files, credentials and Deckhand's state folder cannot be read",
  ],
  [
    /operation not permitted|\bEPERM\b|no new privileges/i,
    process.platform === 'darwin'
      ? 'it cannot write outside the approved folders or to protected paths, read secrets or use Unix sockets'
      : 'it cannot use Unix sockets or gain privileges',
  ],
  [
    /kill: .*no such process/i,
    'each command sees only its own processes; use job_start and job_kill',
  ],
  [/^(bwrap|apply-seccomp): /m, 'it could not be set up for this command'],
];

/** The system does not say who refused a call, so this goes by the errors that the sandbox causes. */
export function explainSandboxError(output: string): string | undefined {
  const rules = signs.filter(([sign]) => sign.test(output)).map(([, rule]) => rule);
  if (rules.length === 0) return undefined;
  return `The sandbox probably caused this: ${rules.join('; ')}. If the work needs more, ask the user for the level "full".`;
}
