import { cpus, machine, release, totalmem, type } from 'node:os';
import { markdownTable } from 'markdown-table';
import { ensureElectron } from '../scripts/setup/electron.ts';
import { PEERS } from '../scripts/setup/peers.ts';
import { HOSTS, type Host, type Row } from './workload.ts';

const COLUMNS = ['floor', 'fs', 'dc', ...HOSTS] as const;
const NAMES = {
  floor: 'Floor',
  fs: 'FS',
  dc: 'DC',
  headless: 'Headless',
  desktop: 'Desktop',
};

export const figure: Intl.NumberFormat = new Intl.NumberFormat('en', {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: 'morePrecision',
});

/** The results as Markdown, with what they were measured on. */
export async function formatReport(rows: Row[]): Promise<string> {
  const header = [
    'Workload',
    ...COLUMNS.map((name) => NAMES[name]),
    'Target',
    ...HOSTS.map((host) => `${NAMES[host]} result`),
  ];
  const peers = (['fs', 'dc'] as const).map(
    (key) => `${NAMES[key]} is ${PEERS[key].name} ${PEERS[key].version}.`,
  );
  const legend = `${peers.join(' ')} Times are medians, and tokens are o200k_base. Of two floors, the second is the desktop's.`;
  return [markdownTable([header, ...rows.map(formatRow)]), legend, await hardware()].join('\n\n');
}

function formatRow(row: Row): string[] {
  const { title, unit, values, target } = row;
  const amount = (value?: number): string =>
    value === undefined
      ? ''
      : `${figure.format(value)} ${value === 1 && unit === 'calls' ? 'call' : unit}`;
  return [
    title,
    [values.floor, values.desktopFloor].map(amount).filter(Boolean).join(' / '),
    ...COLUMNS.slice(1).map((name) => amount(values[name])),
    target?.of ? `${target.limit}× ${NAMES[target.of]}` : amount(target?.limit),
    ...HOSTS.map((host) => verdict(row, host)),
  ];
}

function verdict({ values, target }: Row, host: Host): string {
  const value = values[host];
  if (value === undefined || !target) return '';
  const ownFloor = target.of === 'floor' && host === 'desktop' ? values.desktopFloor : undefined;
  const score = target.of ? value / (ownFloor ?? values[target.of] ?? Number.NaN) : value;
  const outcome = score <= target.limit ? 'met' : '**missed**';
  return [target.of && `${score.toFixed(2)}×`, (target.only ?? host) === host && outcome]
    .filter(Boolean)
    .join(' ');
}

export async function hardware(): Promise<string> {
  const processor = `${cpus().length} × ${cpus()[0]?.model}`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  // conda-forge's build has none, which adds some 30 ms to every start and so skews those ratios.
  const snapshot = Reflect.get(process.config.variables, 'node_use_node_snapshot') === true;
  const node = `${process.versions.node}${snapshot ? '' : ' (built without a start-up snapshot)'}`;
  const runtimes = `Node ${node}, Electron ${(await ensureElectron()).version}`;
  return `Measured on ${processor}, ${memory}, ${type()} ${release()} ${machine()}, ${runtimes}.`;
}
