// npm run migration -- NAME: writes what prisma/schema has and the migrations lack as a new migration.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { schemaDiff, withMigratedDatabase } from './schema-diff.js';

const MIGRATIONS = new URL('../prisma/migrations/', import.meta.url);

const [name = ''] = process.argv.slice(2);
if (!/^[a-z0-9_]+$/.test(name)) {
  console.error(
    'Usage: npm run migration -- NAME, in lower case with underscores. NAME may start with its number.',
  );
  process.exit(2);
}

const sql = await withMigratedDatabase(schemaDiff).catch((error) => {
  // Prisma's message says what is wrong with the schema, and its stack is all WebAssembly.
  console.error(error.message);
  process.exit(1);
});
if (sql === '') {
  console.log('The migrations already match prisma/schema.');
} else {
  const last = Math.max(0, ...readdirSync(MIGRATIONS).map((entry) => Number.parseInt(entry, 10) || 0));
  const folder = /^\d{4}_/.test(name) ? name : `${String(last + 1).padStart(4, '0')}_${name}`;
  mkdirSync(new URL(folder, MIGRATIONS));
  writeFileSync(new URL(`${folder}/migration.sql`, MIGRATIONS), sql);
  console.log(`Wrote prisma/migrations/${folder}/migration.sql. Read it before you commit it.`);
}
