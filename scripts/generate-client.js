// Generates the Prisma client, unless the one in src/db/generated was made from the same schema.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const cli = createRequire(import.meta.url).resolve('prisma/build/index.js');
const stampFile = `${root}src/db/generated/.stamp`;

const hash = createHash('sha256').update(readFileSync(cli.replace('build/index.js', 'package.json')));
for (const name of readdirSync(`${root}prisma/schema`).sort()) {
  hash.update(readFileSync(`${root}prisma/schema/${name}`));
}
const stamp = hash.digest('hex');

if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  execFileSync(process.execPath, [cli, 'generate', '--schema', 'prisma/schema', '--no-hints'], {
    cwd: root,
    stdio: ['ignore', 'ignore', 'inherit'],
    // `generate` never runs the schema engine, but would download it unless pointed at some existing file.
    env: { ...process.env, CHECKPOINT_DISABLE: '1', PRISMA_SCHEMA_ENGINE_BINARY: process.execPath },
  });
  writeFileSync(stampFile, stamp);
}
