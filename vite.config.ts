import { defineConfig } from 'vite';

// Everything but native code is bundled, as CommonJS: both make a process start sooner.
export default defineConfig({
  // Its `module` field names a file that the package does not have.
  resolve: { alias: { '@xterm/headless': '@xterm/headless/lib-headless/xterm-headless.mjs' } },
  ssr: {
    noExternal: true,
    external: ['electron', 'better-sqlite3', '@vscode/ripgrep', 'koffi', 'node-pty'],
    resolve: { mainFields: ['module', 'main'] },
  },
  build: {
    license: { fileName: 'LICENSES.md' },
    ssr: true,
    target: 'node24',
    outDir: 'out/main',
    rolldownOptions: {
      input: {
        index: 'main/index.ts',
        deckhand: 'main/deckhand.ts',
        supervisor: 'main/supervisor.ts',
      },
      output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' },
    },
  },
});
