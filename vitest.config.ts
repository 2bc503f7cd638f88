import { defineConfig } from 'vitest/config';

const UNIT_TESTS = 'test/**/*.unit.test.ts';

export default defineConfig({
  test: {
    // Most tests spend their time waiting for a server, so there are more workers than a small machine has cores.
    maxWorkers: 4,
    // A worker keeps the modules it has loaded from file to file. So a file that tests import starts nothing by itself.
    isolate: false,
    maxConcurrency: 10,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'unit', include: [UNIT_TESTS] } },
      {
        extends: true,
        test: {
          name: 'server',
          include: ['test/**/*.test.ts'],
          exclude: [UNIT_TESTS],
          globalSetup: 'test/support/global-setup.ts',
          setupFiles: 'test/support/file-setup.ts',
        },
      },
    ],
  },
});
