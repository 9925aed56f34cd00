import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import type Koffi from 'koffi';

type AsyncNative = (...args: unknown[]) => Promise<number>;
type Native = (...args: unknown[]) => number;

let koffi: typeof Koffi | undefined;

/** A C function that Node lacks, by its prototype. koffi is loaded at the first call. */
export function libc(prototype: string, library: string | null = null): Native {
  let native: Native | undefined;
  return (...args) => (native ??= bind(prototype, library) as Native)(...args);
}

export function kernel32(prototype: string): Native {
  return libc(prototype, 'kernel32.dll');
}

/** As `libc`, for one that may block, which runs in the thread pool. */
export function libcAsync(prototype: string): AsyncNative {
  let native: AsyncNative | undefined;
  return (...args) => (native ??= promisify(bind(prototype).async) as AsyncNative)(...args);
}

function loadKoffi(): typeof Koffi {
  return (koffi ??= createRequire(import.meta.filename)('koffi') as typeof Koffi);
}

function bind(
  prototype: string,
  library: string | null = null,
): ReturnType<ReturnType<typeof Koffi.load>['func']> {
  return loadKoffi().load(library).func(prototype);
}
