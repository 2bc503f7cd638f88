import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { migrate } from '../../src/db/migrate.js';
import { createDatabase, REPOSITORY, scratchFolder, sql } from '../support/index.js';

function folderOf(migrations: Record<string, string>) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(migrations)) {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'migration.sql'), text);
  }
  return folder;
}

const applied = async (url: string) =>
  (await sql(url, 'SELECT migration_name FROM _prisma_migrations ORDER BY finished_at')).map(
    (row) => row.migration_name,
  );

const FIRST = { '0001_a': 'CREATE TABLE a (\n  id int\n);\n' };

test('processes that start at once apply each migration once', async () => {
  const url = await createDatabase();
  await Promise.all([migrate(url), migrate(url), migrate(url)]);
  const shipped = readdirSync(`${REPOSITORY}prisma/migrations`).filter((name) => /^\d/.test(name));
  expect(await applied(url)).toEqual(shipped.sort());
});

test('a migration that sorts before an applied one is applied too', async () => {
  const url = await createDatabase();
  const later = { ...FIRST, '0003_c': 'CREATE TABLE c ()' };
  await migrate(url, folderOf(later));
  await migrate(url, folderOf({ ...later, '0002_b': 'CREATE TABLE b ()' }));
  expect(await applied(url)).toEqual(['0001_a', '0003_c', '0002_b']);
});

test('a migration that fails leaves nothing behind', async () => {
  const url = await createDatabase();
  const broken = folderOf({ ...FIRST, '0002_b': 'CREATE TABLE b (); SELECT 1 / 0' });
  await expect(migrate(url, broken)).rejects.toThrow(/0002_b failed, and was rolled back: division by zero/);
  await migrate(url, folderOf({ ...FIRST, '0002_b': 'CREATE TABLE b ()' }));
  expect(await applied(url)).toEqual(['0001_a', '0002_b']);
});

test('a newer database and a changed migration are refused, but not CRLF', async () => {
  const url = await createDatabase();
  await migrate(url, folderOf(FIRST));
  await migrate(url, folderOf({ '0001_a': FIRST['0001_a'].replaceAll('\n', '\r\n') }));
  const other = { '0002_b': 'CREATE TABLE b ()' };
  await expect(migrate(url, folderOf(other))).rejects.toThrow(/newer than this program.*0001_a/);
  await expect(migrate(url, folderOf({ ...other, '0001_a': 'SELECT' }))).rejects.toThrow(
    /0001_a was changed/,
  );
  expect(await applied(url)).toEqual(['0001_a']);
});

test('a database that cannot hold all of Unicode is refused', async () => {
  const url = new URL(await createDatabase());
  const name = `${url.pathname.slice(1)}_latin`;
  await sql(url.href, `CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'LATIN1'`);
  url.pathname = name;
  await expect(migrate(url.href)).rejects.toThrow(/LATIN1, and Toolbooth needs UTF8/);
});
