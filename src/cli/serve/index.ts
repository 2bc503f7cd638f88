import type { Command } from 'commander';
import { pino } from 'pino';
import { migrate } from '../../db/migrate.js';
import { startServer } from './compose.js';
import { readSettings } from './settings.js';
import { stopRequested } from './signals.js';

export function define(command: Command): void {
  command.action(async () => {
    const { databaseUrl, operatorToken, masterKeys, ...settings } = readSettings(process.env);
    if (!databaseUrl || !operatorToken || !masterKeys) {
      throw new Error('Set DATABASE_URL, TOOLBOOTH_OPERATOR_TOKEN and TOOLBOOTH_MASTER_KEY.');
    }
    const log = pino({ level: settings.logLevel });
    const stopping = stopRequested(log);
    await migrate(databaseUrl);
    const server = await startServer({ ...settings, databaseUrl, operatorToken, masterKeys }, log);
    await stopping;
    await server.stop();
    process.exit(0);
  });
}
