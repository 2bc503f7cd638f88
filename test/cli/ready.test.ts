import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fastScratchFolder, freePort, outsideSettings, startCli, startTarget } from '../support/index.js';

test('a first start is ready only once it has saved its keys', async () => {
  const [dataDir, port] = [join(fastScratchFolder(), 'data'), await freePort()];
  const env = { PORT: String(port), TOOLBOOTH_DATA_DIR: dataDir, ...outsideSettings(await startTarget()) };
  const server = startCli(['serve'], { env });

  await server.printed(/"msg":"listening"/);
  const { status } = await fetch(`http://127.0.0.1:${port}/readyz`);

  expect([status, existsSync(join(dataDir, 'keys.json'))]).toEqual([200, true]);
  await server.kill('SIGTERM');
});
