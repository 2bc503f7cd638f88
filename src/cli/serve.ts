import type { Command } from 'commander';
import type { Logger } from 'pino';
import { migrate } from '../db/migrate.js';
import { schemaOf } from '../db/schema.js';
import { masterKeysOf, operatorTokenOf } from '../server/data-folder.js';
import { type OpenDatabase, superviseEmbeddedPostgres } from '../server/embedded-database.js';
import { createTenantWithKeys, saveKeys } from '../server/first-tenant.js';
import { createLogger } from '../server/logger.js';
import { connectTo } from '../server/outside-database.js';
import { checkPort } from '../server/port.js';
import { savedKeys } from '../server/saved-keys.js';
import { postgresBinOf, readSettings, type Settings } from '../server/settings.js';
import { signInLink } from '../server/sign-in-link.js';
import { stopRequested } from '../server/signals.js';
import { tuneV8 } from '../server/tune-v8.js';
import { welcome } from '../server/welcome.js';
import type { Platform } from '../tenants/platform.js';
import { refuseUnfinishedRestore } from './maintenance/unfinished-restore.js';

export function define(command: Command): void {
  command
    .description(
      'Run the server. It is set up by environment variables, and needs none: see docs/configuration.md.',
    )
    .action(async () => {
      await serve(readSettings(process.env));
      // Everything has drained. A socket that some library left open must not hold up the exit.
      process.exit(0);
    });
}

async function serve(settings: Settings): Promise<void> {
  tuneV8();
  await checkPort(settings.host, settings.port);
  const masterKeys = masterKeysOf(settings);
  const operatorToken = operatorTokenOf(settings);
  const log = await createLogger(settings.logLevel);
  const database = await openDatabase(settings, log);
  try {
    const { url, client } = await connectTo(database.url);
    await refuseUnfinishedRestore(client).finally(() => client.end());
    if (schemaOf(url) !== schemaOf(database.url))
      log.info({ schema: schemaOf(url) }, "Toolbooth's tables are in this schema");
    await migrate(url);
    // Loaded last, so that a wrong setting is reported at once.
    const { startServer } = await import('../server/compose.js');
    const stopping = stopRequested(log);
    const server = await startServer(
      { ...settings, databaseUrl: url, masterKeys, operatorToken },
      log,
      async (listening) => (settings.roles.api ? greet(settings, listening, operatorToken) : undefined),
    );
    try {
      await server.greeted;
      await stopping;
    } finally {
      await server.stop();
    }
  } finally {
    await database.close();
  }
  log.info('stopped');
}

async function openDatabase({ databaseUrl, dataDir }: Settings, log: Logger): Promise<OpenDatabase> {
  if (databaseUrl === undefined) {
    return superviseEmbeddedPostgres({ dataDir, binDir: postgresBinOf(process.env) }, log);
  }
  return { url: databaseUrl, close: async () => {} };
}

/** With the embedded database, makes the first tenant and keeps the saved address true. */
async function greet(
  { databaseUrl, dataDir }: Settings,
  { url, platform }: { url: string; platform: Platform },
  operatorToken: string,
): Promise<void> {
  const isEmpty = platform.db.prisma.tenant
    .findFirst({ where: { deleted_at: null }, select: { id: true } })
    .then((tenant) => tenant === null);
  if (databaseUrl !== undefined) {
    // It is only for a hint, and the process already runs calls, so a hiccup of the database must not end it.
    if (await isEmpty.catch(() => false))
      platform.log.info('there is no tenant yet; make one with: toolbooth new-tenant NAME');
    return;
  }
  const firstStart = await isEmpty;
  const keys = firstStart ? await createTenantWithKeys(url, operatorToken, 'default') : savedKeys(dataDir);
  if (!keys) return;
  saveKeys(dataDir, { ...keys, url });
  process.stderr.write(welcome(url, dataDir, firstStart, await signInLink(platform, keys.keys.admin)));
}
