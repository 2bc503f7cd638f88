// The one-shot service of docker-compose.yml. It writes each file that is missing, and changes none that exists.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [root] = process.argv.slice(2);

function ensure(path, content) {
  const file = join(root, path);
  if (!existsSync(file)) {
    // PostgreSQL and Redis run as users of their own, and each is the only other reader of its volume.
    const mode = path.startsWith('toolbooth/') ? 0o600 : 0o644;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, `${content}\n`, { mode, flush: true });
    renameSync(`${file}.new`, file);
    console.log(`Generated ${path}`);
  }
  return readFileSync(file, 'utf8').trim();
}

const postgresPassword = ensure('postgres/password', randomBytes(24).toString('hex'));
const redisPassword = ensure('redis/password', randomBytes(24).toString('hex'));
ensure('redis/redis.conf', `requirepass ${redisPassword}`);
ensure('toolbooth/database.url', `postgresql://toolbooth:${postgresPassword}@postgres:5432/toolbooth`);
ensure('toolbooth/redis.url', `redis://:${redisPassword}@redis:6379`);
ensure('toolbooth/master.key', randomBytes(32).toString('base64'));
ensure('toolbooth/operator.token', `tbo_${randomBytes(24).toString('hex')}`);
