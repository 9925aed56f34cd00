export type Host = 'headless' | 'desktop';
type Baseline = 'floor' | 'fs' | 'dc';
/** Where the desktop host has a floor of its own, `floor` is the headless one's. */
export type Contender = Baseline | 'desktopFloor' | Host;
export type ByContender<Value> = Partial<Record<Contender, Value>>;

export const HOSTS: Host[] = ['headless', 'desktop'];

/** Starts what it needs, measures, and returns its rows of the table. */
export type Workload = (bench: Bench) => Promise<Row[]>;

export interface Bench {
  /** A throwaway folder that lasts the whole run. */
  scratch: string;
  desktopEnv: Record<string, string>;
  /** Whatever is started goes here, and is stopped before the next workload begins. */
  cleanUp: AsyncDisposableStack;
}

export interface Row {
  title: string;
  unit: 'ms' | 'tokens' | 'calls' | 'MiB' | '%';
  values: ByContender<number>;
  /** A row without one is there to explain its neighbours. */
  target?: Target | undefined;
}

export interface Target {
  /** The most that a host may take: a multiple of the baseline `of`, or else in the row's unit. */
  limit: number;
  of?: Baseline;
  /** The one host that it applies to, if not both. */
  only?: Host;
}
