import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Client,
  outsideSettings,
  type Settings,
  startCli,
  startTarget,
  TestTenant,
} from '../support/index.js';

/** Starts `toolbooth serve` on a data folder, as a newcomer would, with the first tenant's keys at hand. */
export async function serveFrom(dataDir: string, env: Settings = {}) {
  const child = startCli(['serve'], {
    env: {
      PORT: '0',
      TOOLBOOTH_DATA_DIR: dataDir,
      TOOLBOOTH_EGRESS_ALLOW: '127.0.0.1',
      ...outsideSettings(await startTarget()),
      ...env,
    },
  });
  await child.printed(/Toolbooth is ready at/);
  const saved = JSON.parse(readFileSync(join(dataDir, 'keys.json'), 'utf8'));
  const token = readFileSync(join(dataDir, 'operator.token'), 'utf8').trim();
  return { child, saved, t: tenantAt(saved.url, saved, token) };
}

export function tenantAt(
  url: string,
  saved: { tenant_id: string; keys: Record<string, string> },
  token?: string,
) {
  const as = (role: string) => new Client(url, saved.keys[role]);
  const operator = new Client(url, token);
  return new TestTenant(saved.tenant_id, operator, as('admin'), as('agent'), as('reviewer'), as('runner'));
}
