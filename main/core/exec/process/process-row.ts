/** A living process. Zombies are left out. */
export interface ProcessRow {
  pid: number;
  parent: number;
  /** The session on Linux, the process group on macOS. Windows has neither. */
  session?: number;
  name: string;
  startedAt: number;
  residentBytes: number;
  path?: string | undefined;
  mark?: string | undefined;
}

/** What to find out beyond the basics. Each costs a further look at every process. */
export type Detail = 'path' | 'mark';
