/** Quotes a word for the shell of this platform, if it needs it. */
export function quote(word: string): string {
  if (process.platform === 'win32') {
    // PowerShell takes typographic quotes for quotes too.
    return /^\w[\w.:\\-]*$/.test(word) ? word : `'${word.replaceAll(/['\u2018-\u201B]/g, '$&$&')}'`;
  }
  return /^[\w/][\w./-]*$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
