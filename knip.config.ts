import type { KnipConfig } from 'knip';

export default {
  entry: [
    'preload/index.ts',
    'renderer/main.tsx',
    '{preload,renderer}/vite.config.ts',
    'scripts/run-task.ts',
    'scripts/setup/wine-shim.cjs',
    'bench/index.ts',
    // Programs that tests and the benchmark start by path.
    '{test,bench}/**/fixtures/**',
  ],
  project: ['{main,preload,renderer,scripts,bench,test}/**/*.{ts,tsx,js,cjs}'],
  // The tasks in scripts/, and the tests of the sandbox, run these as programs.
  ignoreDependencies: [
    '@modelcontextprotocol/conformance',
    'create-vite',
    'electron-builder',
    'pnpm',
  ],
  // System programs, which npm does not supply.
  ignoreBinaries: [
    'apt-get',
    'openssl',
    'bindfs',
    'truncate',
    'umount',
    'convert',
    'display',
    'dpkg-query',
    'dunstctl',
    'identify',
    'import',
    'micromamba',
    'mount',
    'stdbuf',
    'unshare',
    'wine',
    'wineserver',
    'xauth',
    'xdotool',
    'xprop',
    'xwininfo',
  ],
  ignoreExportsUsedInFile: { interface: true, type: true },
} satisfies KnipConfig;
