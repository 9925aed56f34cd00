import type { Environment } from './environment.ts';

const secretWord =
  /^(\w*(PASSWORDS?|PASSWD|SECRETS?|TOKENS?)|(API|ACCESS|PRIVATE|SECRET|SSH)?KEYS?|PASS|PASSPHRASE|PWD|PAT|AUTH|AUTHORIZATION|CREDENTIALS?|CREDS|COOKIE|DSN)$/;
const secretValue =
  /:\/\/[^\s/@:]*:[^\s/@]+@|-----BEGIN [A-Z ]*PRIVATE KEY|\b(gh[pousr]_\w{30}|github_pat_\w{20}|glpat-[\w-]{20}|npm_\w{36}|sk-[\w-]{20}|xox[abprs]-[\w-]{10}|AKIA[A-Z\d]{16}|eyJ[\w-]{10,}\.[\w-]{10,}\.)|\b(Bearer|Authorization:\s*\w+) [\w.+/=-]{8}/;
/** Git dies if one of these is missing. */
const gitSetting = /^GIT_CONFIG_(KEY|VALUE)_\d+$/;

/** Whether a whole word of a variable's or a setting's name marks it as a secret. */
export function isSecretName(name: string): boolean {
  const words = name
    .replaceAll(/(?<=[a-z])(?=[A-Z])/g, '_')
    .toUpperCase()
    .split(/[^A-Z]+/);
  return words.some((word) => secretWord.test(word));
}

export function isSecretValue(value: string): boolean {
  return secretValue.test(value);
}

export function withoutSecrets(environment: Environment): Environment {
  const kept = Object.entries(environment).flatMap(([name, value = '']): [string, string][] => {
    if (gitSetting.test(name)) return [[name, isSecretValue(value) ? '' : value]];
    // The address of the SSH agent's socket is no secret.
    const isSecret =
      name !== 'SSH_AUTH_SOCK' &&
      (/^DSH_/i.test(name) || isSecretName(name) || isSecretValue(value));
    return isSecret ? [] : [[name, value]];
  });
  return Object.fromEntries(kept);
}
