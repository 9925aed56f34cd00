import { defineConfig } from 'vitest/config';

// Tests start real hosts, bridges and desktops, often on two cores. The limits only catch hangs.
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    maxWorkers: 2,
    // No test replaces a module, so the source is loaded once for each worker.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
