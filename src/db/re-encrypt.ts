import pg from 'pg';
import { CIPHERTEXT, UnknownMasterKeyError, type Vault } from './vault.js';

/**
 * What users sent, and what is signed. Toolbooth encrypts nothing here, and text that only looks like a
 * ciphertext must stay as it is. Every other table is searched, so a new one needs no mention.
 */
const PAYLOAD_TABLES = [
  'calls',
  'batches',
  'sessions',
  'session_state',
  'idempotency_keys',
  'packed_unsealed_events',
  'packed_events',
];
const BATCH_SIZE = 200;

/** `installation` comes last: until all else is done, a server that lacks the old key must refuse to start. */
const TEXT_COLUMNS = `
  SELECT c.table_name::text AS table, c.column_name::text AS column,
    EXISTS (
      SELECT FROM information_schema.columns t
      WHERE (t.table_schema, t.table_name, t.column_name) = (c.table_schema, c.table_name, 'tenant_id')
    ) AS has_tenant
  FROM information_schema.columns c JOIN information_schema.tables USING (table_schema, table_name)
  WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND data_type = 'text' AND table_name <> ALL ($1)
  ORDER BY c.table_name = 'installation', 1, 2`;

interface Column {
  table: string;
  column: string;
  has_tenant: boolean;
}

interface Cell {
  place: string;
  tenant_id: string;
  text: string;
}

export interface ReEncryption {
  /** How many stored values were rewritten. */
  rewritten: number;
  /** The columns, as `table.column`, that hold a ciphertext of a key that the vault lacks. */
  unreadable: Set<string>;
}

/** Encrypts again, under the vault's first key, all that its other keys encrypted. Servers may be running. */
export async function reEncrypt(client: pg.Client, vault: Vault): Promise<ReEncryption> {
  const outcome: ReEncryption = { rewritten: 0, unreadable: new Set() };
  const { rows: columns } = await client.query<Column>(TEXT_COLUMNS, [PAYLOAD_TABLES]);
  for (const column of columns) {
    // A row that changes under a pass is left alone, so the passes go on until one finds nothing to do.
    while ((await passOver(column, client, vault, outcome)) > 0);
  }
  return outcome;
}

/** Gives the number of values that it found under an old key. */
async function passOver(
  where: Column,
  client: pg.Client,
  vault: Vault,
  outcome: ReEncryption,
): Promise<number> {
  const table = pg.escapeIdentifier(where.table);
  const column = pg.escapeIdentifier(where.column);
  const tenant = where.has_tenant ? 'tenant_id' : where.table === 'tenants' ? 'id' : 'NULL';
  const renew = ({ tenant_id, text }: Cell): string =>
    text.replace(CIPHERTEXT, (ciphertext) => {
      if (ciphertext.split('.')[1] === vault.keyIds[0]) return ciphertext;
      try {
        return vault.encrypt(tenant_id, vault.decrypt(tenant_id, ciphertext));
      } catch (error) {
        if (error instanceof UnknownMasterKeyError) outcome.unreadable.add(`${where.table}.${where.column}`);
        return ciphertext;
      }
    });

  await client.query(`
    DECLARE cells CURSOR WITH HOLD FOR
    SELECT ctid::text AS place, coalesce(${tenant}, '') AS tenant_id, ${column} AS text
    FROM ${table} WHERE ${column} ~ ${pg.escapeLiteral(CIPHERTEXT.source)}`);
  let found = 0;
  for (;;) {
    const { rows: cells } = await client.query<Cell>(`FETCH ${BATCH_SIZE} FROM cells`);
    if (cells.length === 0) break;
    const stale = cells
      .map((cell) => ({ ...cell, renewed: renew(cell) }))
      .filter((cell) => cell.renewed !== cell.text);
    if (stale.length === 0) continue;
    const { rowCount } = await client.query(
      `UPDATE ${table} stored SET ${column} = cell.renewed
       FROM unnest($1::tid[], $2::text[], $3::text[]) AS cell (place, text, renewed)
       WHERE stored.ctid = cell.place AND stored.${column} = cell.text`,
      [stale.map((cell) => cell.place), stale.map((cell) => cell.text), stale.map((cell) => cell.renewed)],
    );
    // A running server must not copy an old ciphertext from its cache into a new version.
    await client.query('UPDATE tenants SET config_version = config_version + 1 WHERE id = ANY ($1)', [
      stale.map((cell) => cell.tenant_id),
    ]);
    found += stale.length;
    outcome.rewritten += rowCount ?? 0;
  }
  await client.query('CLOSE cells');
  return found;
}
