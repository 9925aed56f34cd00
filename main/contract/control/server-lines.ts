import type { ManifestEntrySummary } from './projects.ts';

/** All that a person must see before they trust an entry, as lines for a menu or a terminal. */
export function serverLines({
  transport,
  target,
  definition,
  variables,
  secrets,
  diff,
}: ManifestEntrySummary): string[] {
  const { env, cwd, headers, oauth } = JSON.parse(definition) as Record<string, unknown>;
  const pairs = (label: string, record: unknown): string[] =>
    Object.entries(record ?? {}).map(
      ([name, value]) => `${label} ${name} = ${JSON.stringify(value)}`,
    );
  return [
    ...(transport === 'http'
      ? [
          `Connects to ${target}`,
          ...pairs('Sends the header', headers),
          ...pairs('Signs in with', oauth),
        ]
      : [
          `Runs ${target}`,
          ...(typeof cwd === 'string' ? [`In ${cwd}`] : []),
          ...pairs('Sets', env),
        ]),
    ...(variables.length > 0 ? [`Reads your variables ${variables.join(', ')}`] : []),
    ...(secrets.length > 0 ? [`Gets your secrets ${secrets.join(', ')}`] : []),
    ...(diff
      ? ['Changed since you trusted it:', ...diff.split('\n').filter((line) => /^[^@]/.test(line))]
      : []),
  ];
}

export function trustEffect({ transport }: ManifestEntrySummary): string {
  return transport === 'http'
    ? 'Trusting it lets Deckhand connect to this address.'
    : 'Trusting it lets this command run, where the project is approved for commands.';
}
