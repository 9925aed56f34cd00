import { defineConfig, type Plugin } from 'vite';

/**
 * Electron's `fs` takes every path with `.asar` in it for an archive, and a project may hold such
 * files. Its `original-fs` sees the disk as it is, and is quicker too.
 */
const unpatchedFs: Plugin = {
  name: 'unpatched-fs',
  renderChunk: (code) =>
    code.replaceAll(
      /\brequire\("(?:node:)?fs(\/promises)?"\)/g,
      (_match, promises?: string) =>
        `require(process.versions.electron ? "original-fs" : "node:fs")${promises ? '.promises' : ''}`,
    ),
};

// Everything but native code is bundled, as CommonJS: both make a process start sooner.
export default defineConfig({
  plugins: [unpatchedFs],
  // Its `module` field names a file that the package does not have.
  resolve: { alias: { '@xterm/headless': '@xterm/headless/lib-headless/xterm-headless.mjs' } },
  ssr: {
    noExternal: true,
    external: [
      'electron',
      'better-sqlite3',
      '@vscode/ripgrep',
      'koffi',
      'node-pty',
      '@napi-rs/keyring',
    ],
    resolve: { mainFields: ['module', 'main'] },
  },
  build: {
    license: { fileName: 'LICENSES.md' },
    ssr: true,
    target: 'node24',
    outDir: 'out/main',
    rolldownOptions: {
      input: {
        index: 'main/entries/app.ts',
        deckhand: 'main/entries/deckhand.ts',
        supervisor: 'main/entries/supervisor.ts',
        gateway: 'main/entries/gateway.ts',
        indexer: 'main/entries/indexer.ts',
        'pdf-reader': 'main/entries/pdf-reader.ts',
        'png-encoder': 'main/entries/png-encoder.ts',
      },
      // It looks for an optional package that way, inside a `try`.
      onLog: (level, log, report) =>
        log.code === 'EMPTY_IMPORT_META' && log.id?.includes('unpdf')
          ? undefined
          : report(level, log),
      output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' },
    },
  },
});
