import manifest from '../../package.json' with { type: 'json' };

export const version: string = manifest.version;

export function isNewer(candidate: string, other: string): boolean {
  const [candidateRelease = '', candidateTag] = candidate.split('-', 2);
  const [otherRelease = '', otherTag] = other.split('-', 2);
  if (candidate === other) return false;
  if (candidateRelease !== otherRelease) return sortsAfter(candidateRelease, otherRelease);
  return (
    otherTag !== undefined && (candidateTag === undefined || sortsAfter(candidateTag, otherTag))
  );
}

function sortsAfter(left: string, right: string): boolean {
  return left.localeCompare(right, 'en', { numeric: true }) > 0;
}
