import { defineConfig } from 'vite';

// A sandboxed preload script must be one CommonJS file.
export default defineConfig({
  build: {
    outDir: '../out/preload',
    emptyOutDir: true,
    lib: { entry: 'index.ts', formats: ['cjs'], fileName: 'index' },
    rolldownOptions: { external: ['electron'] },
  },
});
