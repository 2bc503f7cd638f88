import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import type { LedgerEntry } from '../../db/migrate.js';
import { createSchema, DEFAULT_SCHEMA, schemaOf } from '../../db/schema.js';
import type { Connection } from '../../server/outside-database.js';
import { startClientProgram } from './client-program.js';

/** A backup is this on one line, and then the output of `pg_dump --format=custom`. */
export interface BackupHeader {
  toolbooth_backup: 1;
  created_at: string;
  ledger: LedgerEntry[];
  key_check: string;
  /** The schema that the tables were in. Without it, `public`. */
  schema?: string;
  /** The data folder's generated keys, by file name. */
  files: Record<string, string>;
}

const OPENING = '{"toolbooth_backup":';
const NEWLINE = 0x0a;

export async function writeBackup(
  header: BackupHeader,
  database: Connection,
  output: Writable,
): Promise<void> {
  const { schema = DEFAULT_SCHEMA } = header;
  // Beside a schema of Toolbooth's own there may be other programs' tables, which its role cannot read.
  const only = schema === DEFAULT_SCHEMA ? [] : [`--schema=${pg.escapeIdentifier(schema)}`];
  const dump = await startClientProgram(
    'pg_dump',
    ['--format=custom', '--lock-wait-timeout=60s', ...only],
    database,
  );
  dump.input.end();
  output.write(`${JSON.stringify(header)}\n`);
  await Promise.all([pipeline(dump.output, output), dump.finished]);
}

/** Reads the header, and leaves the dump to be read. */
export async function openBackup(input: Readable): Promise<{ header: BackupHeader; dump: Readable }> {
  const chunks: AsyncIterableIterator<Buffer> = input[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (!start.includes(NEWLINE)) {
    const next = await chunks.next();
    if (!next.done) start = Buffer.concat([start, next.value]);
    if (next.done || !OPENING.startsWith(start.toString('utf8', 0, OPENING.length))) {
      throw new Error(
        'This is not a file that "toolbooth backup" wrote. If it is compressed, unpack it first.',
      );
    }
  }
  const end = start.indexOf(NEWLINE);
  const header = parseHeader(start.toString('utf8', 0, end));
  async function* rest(): AsyncGenerator<Buffer> {
    yield start.subarray(end + 1);
    yield* chunks;
  }
  return { header, dump: Readable.from(rest()) };
}

function parseHeader(line: string): BackupHeader {
  if (!line.startsWith(`${OPENING}1,`))
    throw new Error('A newer Toolbooth wrote this backup. Upgrade, then restore it.');
  try {
    const header = JSON.parse(line) as BackupHeader;
    if (Array.isArray(header.ledger) && header.key_check && header.files) return header;
  } catch {
    // Reported below. The parser's own message would quote the line, which holds keys.
  }
  throw new Error("This backup's first line is damaged. Restore another copy.");
}

/** In one transaction: a backup that is damaged or cut short leaves the database empty. */
export async function loadDump(
  { schema: from = DEFAULT_SCHEMA }: BackupHeader,
  dump: Readable,
  database: Connection,
): Promise<void> {
  const { client, url } = database;
  const to = schemaOf(url);
  await createSchema(client, from);
  const others = await movablesIn(client, from);
  const args = ['--single-transaction', '--no-owner', '--no-privileges', '--no-comments'];
  if (from !== DEFAULT_SCHEMA || to !== DEFAULT_SCHEMA) args.push(`--schema=${from}`);
  const restore = await startClientProgram('pg_restore', args, database);
  restore.output.resume();
  // If the pipe breaks, pg_restore's own complaint says why.
  await Promise.all([pipeline(dump, restore.input).catch(() => {}), restore.finished]);
  if (from === to) return;
  // A dump names the schema of everything in it, so that is where it is loaded.
  const loaded = (await movablesIn(client, from)).filter((object) => !others.includes(object));
  await client.query(
    loaded.map((object) => `ALTER ${object} SET SCHEMA ${pg.escapeIdentifier(to)};`).join(''),
  );
}

/** A table takes its indexes, sequences and triggers along. `ALTER TABLE` moves a view too. */
async function movablesIn(client: pg.Client, schema: string): Promise<string[]> {
  const { rows } = await client.query<{ object: string }>(
    `SELECT 'TABLE ' || oid::regclass AS object FROM pg_class WHERE relnamespace = $1::regnamespace AND relkind IN ('r', 'v')
     UNION ALL SELECT 'FUNCTION ' || oid::regprocedure FROM pg_proc WHERE pronamespace = $1::regnamespace`,
    [pg.escapeIdentifier(schema)],
  );
  return rows.map(({ object }) => object);
}
