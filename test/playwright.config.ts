import { defineConfig } from '@playwright/test';

export default defineConfig({
  outputDir: '../test-results',
  reporter: 'list',
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  projects: [
    { name: 'e2e', testDir: 'e2e' },
    { name: 'agents', testDir: 'agents', timeout: 600_000 },
    { name: 'package', testDir: 'package', timeout: 600_000 },
    { name: 'release', testDir: 'release' },
    { name: 'bench', testDir: 'bench', testMatch: '*.bench.ts', timeout: 0 },
  ],
});
