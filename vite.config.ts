import { defineConfig } from 'vite';

// Everything but native code is bundled, as CommonJS: both make a process start sooner.
export default defineConfig({
  ssr: {
    noExternal: true,
    external: ['electron', 'better-sqlite3', '@vscode/ripgrep', 'koffi'],
    resolve: { mainFields: ['module', 'main'] },
  },
  build: {
    ssr: true,
    target: 'node24',
    outDir: 'out/main',
    rolldownOptions: {
      input: { index: 'main/index.ts', deckhand: 'main/deckhand.ts' },
      output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' },
    },
  },
});
