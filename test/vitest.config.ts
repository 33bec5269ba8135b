import { defineConfig } from 'vitest/config';

export default defineConfig({
  cacheDir: 'dist/.vite',
  test: {
    include: ['test/{unit,contract}/**/*.test.ts'],
    setupFiles: 'test/support/systems.ts',
    testTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
