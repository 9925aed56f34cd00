import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  build: {
    license: { fileName: 'LICENSES.md' },
    outDir: '../out/renderer',
    emptyOutDir: true,
    target: 'esnext',
    modulePreload: { polyfill: false },
    // The libraries mark their modules for server rendering, which means nothing here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
