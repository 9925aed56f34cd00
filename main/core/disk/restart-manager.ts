import { promisify } from 'node:util';
import { Failure } from '../../platform/errors.ts';

/** The layout of RM_PROCESS_INFO, which is the same on 32 and 64 bits. */
const recordBytes = 668;
const nameStart = 12;
const nameEnd = 524;
const typeOffset = 652;
const sessionKeyBytes = 66;
const errorMoreData = 234;
const maxTries = 5;

const appTypes = new Map([
  [1, 'RmMainWindow'],
  [2, 'RmOtherWindow'],
  [3, 'RmService'],
  [4, 'RmExplorer'],
  [5, 'RmConsole'],
  [1000, 'RmCritical'],
]);

type NativeCall = (...args: unknown[]) => Promise<number>;

export interface Locker {
  pid: number;
  name: string;
  type: string;
}

/** Asks Windows' Restart Manager which programs have a file open. */
export async function windowsLockers(file: string): Promise<Locker[]> {
  const { default: koffi } = await import('koffi');
  const library = koffi.load('rstrtmgr.dll');
  const call = async (name: string, types: string[], args: unknown[]): Promise<number> => {
    const invoke = promisify(library.func('__stdcall', name, 'uint32', types).async) as NativeCall;
    const status = await invoke(...args);
    if (status === 0 || status === errorMoreData) return status;
    throw new Failure('failed', `Windows' Restart Manager failed: ${name} gave error ${status}.`);
  };

  const session = new Uint32Array(1);
  await call(
    'RmStartSession',
    ['void *', 'uint32', 'void *'],
    [session, 0, Buffer.alloc(sessionKeyBytes)],
  );
  try {
    const types = ['uint32', 'uint32', 'str16 *', 'uint32', 'void *', 'uint32', 'void *'];
    await call('RmRegisterResources', types, [session[0], 1, [file], 0, null, 0, null]);
    // The list can grow between asking for its size and asking for it.
    const needed = Uint32Array.of(16);
    for (let tries = 0; tries < maxTries; tries += 1) {
      const count = needed.slice();
      const records = Buffer.alloc(recordBytes * Number(count[0]));
      const args = [session[0], needed, count, records, new Uint32Array(1)];
      const status = await call(
        'RmGetList',
        ['uint32', 'void *', 'void *', 'void *', 'void *'],
        args,
      );
      if (status === 0) return parseProcessInfo(records, Number(count[0]));
    }
    throw new Failure('failed', `The programs that hold ${file} keep changing. Try again.`);
  } finally {
    await call('RmEndSession', ['uint32'], [session[0]]);
  }
}

export function parseProcessInfo(records: Buffer, count: number): Locker[] {
  return Array.from({ length: count }, (_, index) => {
    const record = records.subarray(index * recordBytes);
    const [name = ''] = record.toString('utf16le', nameStart, nameEnd).split('\0', 1);
    const type = appTypes.get(record.readInt32LE(typeOffset)) ?? 'RmUnknownApp';
    return { pid: record.readUInt32LE(0), name, type };
  });
}
