import path from 'node:path';
import { isEnvFile } from './plan-rules.ts';
import type { View } from './rule.ts';

const outside = 'To run one command outside it, pass unsandboxed: true, which the user must allow.';

const signs: [sign: RegExp, rule: string][] = [
  [
    /read-only file system|\bEROFS\b/i,
    "it writes only in the approved folders, its own home and /tmp, and not to git's hooks or config",
  ],
  [
    /resource busy|\bEBUSY\b/i,
    "secret files, git's hooks and config, and the folders that hold them cannot be replaced, moved or removed",
  ],
  [
    /not resolve host|getaddrinfo|\bE(AI_AGAIN|NOTFOUND|NETUNREACH)\b|network is unreachable|failure in name resolution/i,
    'its only way out is the proxy in HTTP_PROXY, so SSH and other direct connections fail',
  ],
  [
    /docker\.sock|docker daemon|failed to sign|could not read Username|authentication failed|\bE401\b|\bENEEDAUTH\b|\bgh auth login/i,
    "it has none of the user's credentials, keys or sockets",
  ],
  [
    /operation not permitted|\bEPERM\b|no new privileges/i,
    process.platform === 'darwin'
      ? 'it cannot reach other folders, secrets or ports, even one that it has opened itself; the user can allow one with `deckhand network allow localhost:PORT`, or every local service with `localhost`'
      : 'it cannot gain privileges',
  ],
  [
    /kill: .*no such process/i,
    'each command sees only its own processes; use job_start and job_kill',
  ],
  [/^(bwrap|nsenter): /m, 'it could not be set up for this command'],
];
const gitConfigRule = `Git could not change .git/config, which is read-only in the sandbox, so a setting, remote or upstream was not saved. ${outside}`;
const missingVariable = /\benv(ironment)? var|\b[A-Z_]+_(KEY|URL|URI|TOKEN|SECRET|PASSWORD)\b/;
const notFound =
  /no such file|not found|ENOENT|cannot find|can't open|does not exist|not a git repository/i;

export interface Evidence {
  /** The command, and the end of what it printed. */
  text: string;
  command?: string;
  hasFailed: boolean;
  wasConfigWritten?: boolean;
  /** Known while Deckhand still has the sandbox's plan. */
  sight?: { view: View; cwd: string; hiddenFiles: string[] } | undefined;
}

/** The system does not say who refused a call, so this goes by the errors that the sandbox causes. */
export function explainSandboxError({
  text,
  command = '',
  hasFailed,
  wasConfigWritten,
  sight,
}: Evidence): string | undefined {
  if (wasConfigWritten || /could not write config file .*(busy|not permitted)/i.test(text))
    return gitConfigRule;
  const { hiddenFiles = [] } = sight ?? {};
  const isNamedIn = (words: string) => (file: string) =>
    new RegExp(`(?<![\\w.])${RegExp.escape(path.basename(file))}(?!\\.?\\w)`).test(words);
  if (!hasFailed) {
    const blank = hiddenFiles.filter(isEnvFile).find(isNamedIn(command));
    return (
      blank &&
      `The sandbox hides what is in secret files, such as ${path.basename(blank)}. ${outside}`
    );
  }
  const rules = signs.filter(([sign]) => sign.test(text)).map(([, rule]) => rule);
  const secret =
    hiddenFiles.find(isNamedIn(text)) ??
    (missingVariable.test(text) && hiddenFiles.find(isEnvFile));
  if (secret) rules.push(`it cannot read secret files, such as ${path.basename(secret)}`);
  if (notFound.test(text) && (!sight || namesHiddenPath(text, sight)))
    rules.push(
      'it sees only the system, the tools on PATH and the approved folders, with a home and /tmp of its own; the user can approve another folder at "read"',
    );
  return rules.length > 0
    ? `The sandbox probably caused this: ${rules.join('; ')}. ${outside}`
    : undefined;
}

function namesHiddenPath(text: string, { view, cwd }: NonNullable<Evidence['sight']>): boolean {
  const named = text.match(/(?<![\w./:-])(\.\.)?\/[\w./-]+/g) ?? [];
  const isHidden = (each: string): boolean =>
    !/^\/(dev|proc|s?bin|lib)/.test(each) && view.modeAt(path.resolve(cwd, each)) === 'hide';
  return /~\/|\$\{?HOME|not a git repository/.test(text) || named.some(isHidden);
}
