/**
 * Maps the positions in a path where a piece may start to those where it may end, both ascending.
 */
type Piece = (file: string, starts: number[]) => number[];

const token = /\\.|\[[!^]?\]?[^\]]*\]|\*+\/?|[?{},]|[^\\[*?{},]+|./gsu;

/**
 * Matches a whole path in time bounded by the glob's length times the path's. A regular expression
 * could backtrack exponentially.
 */
export function globMatcher(glob: string): (file: string) => boolean {
  const tokens = glob.match(token) ?? [];
  let next = 0;

  function sequence(isInBraces: boolean): Piece {
    const pieces: Piece[] = [];
    for (let text; (text = tokens[next]) !== undefined;) {
      if (isInBraces && (text === ',' || text === '}')) break;
      next += 1;
      if (text === '{') pieces.push(alternatives());
      else if (text.startsWith('*')) pieces.push(...stars(text));
      else if (text === '?') pieces.push(oneOf(/[^/]/uy));
      else if (text.startsWith('[')) pieces.push(oneOf(characterClass(text)));
      else pieces.push(literal(text.replace(/^\\(?=.)/s, '')));
    }
    return (file, starts) => pieces.reduce((reached, piece) => piece(file, reached), starts);
  }

  function alternatives(): Piece {
    const options = [sequence(true)];
    while (tokens[next++] === ',') options.push(sequence(true));
    return (file, starts) =>
      [...new Set(options.flatMap((option) => option(file, starts)))].toSorted((a, b) => a - b);
  }

  /** Two stars cross folders only where they make up a whole name. */
  function stars(text: string): Piece[] {
    const isWholeName = text.startsWith('**') && /[/{,]$/.test(tokens[next - 2] ?? '/');
    if (text.endsWith('/')) return isWholeName ? [anyFolders] : [anyInName, literal('/')];
    return [isWholeName && /^[,}]$/.test(tokens[next] ?? '}') ? anyRest : anyInName];
  }

  const whole = sequence(false);
  return (file) => whole(file, [0]).at(-1) === file.length;
}

function literal(text: string): Piece {
  return (file, starts) =>
    starts.filter((at) => file.startsWith(text, at)).map((at) => at + text.length);
}

function oneOf(character: RegExp): Piece {
  return (file, starts) =>
    starts.flatMap((at) => {
      character.lastIndex = at;
      return character.test(file) ? character.lastIndex : [];
    });
}

function characterClass(text: string): RegExp {
  const members = text.slice(1, -1).replaceAll(/[\\[\]]/g, '\\$&');
  return new RegExp(`(?!/)[${members.replace(/^!/, '^')}]`, 'uy');
}

function anyInName(file: string, starts: number[]): number[] {
  const ends: number[] = [];
  for (const start of starts) {
    if (start <= (ends.at(-1) ?? -1)) continue;
    for (let at = start; at <= file.length; at += 1) if (ends.push(at) && file[at] === '/') break;
  }
  return ends;
}

function anyFolders(file: string, starts: number[]): number[] {
  const ends = new Set(starts);
  for (let at = starts[0] ?? file.length; (at = file.indexOf('/', at) + 1) > 0;) ends.add(at);
  return [...ends].toSorted((a, b) => a - b);
}

function anyRest(file: string, starts: number[]): number[] {
  return starts.length > 0 ? [file.length] : [];
}
