/** A program cannot be run from inside Electron's archive, so it is packaged beside it. */
export function unpacked(program: string): string {
  return program.replace(/(?<=[\\/]app\.asar)(?=[\\/](?:node_modules|out)[\\/])/, '.unpacked');
}
