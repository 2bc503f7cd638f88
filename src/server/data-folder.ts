import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Vault } from '../db/vault.js';
import { majorOf } from './postgres/index.js';
import { KEYS_FILE } from './saved-keys.js';
import { parseMasterKeys, type Settings } from './settings.js';

export const MASTER_KEY_FILE = 'master.key';
const OPERATOR_TOKEN_FILE = 'operator.token';
export const KEYS_SHELL_FILE = 'keys.env';
export const GENERATED_FILES = [MASTER_KEY_FILE, OPERATOR_TOKEN_FILE, KEYS_FILE, KEYS_SHELL_FILE];

/** The setting, else the data folder's keys. A key is generated only where there is no database yet. */
export function masterKeysOf({ masterKeys, dataDir }: Settings): Buffer[] {
  if (masterKeys) return masterKeys;
  const file = join(dataDir, MASTER_KEY_FILE);
  if (!fs.existsSync(file) && majorOf(dataDir) !== undefined) {
    throw new Error(
      `${file} is missing, and the database's secrets are encrypted with it. ` +
        'Put the file back, or set TOOLBOOTH_MASTER_KEY to the key that this database was started with.',
    );
  }
  const text = readOrCreate(file, () => randomBytes(32).toString('base64'));
  try {
    return parseMasterKeys(text);
  } catch {
    throw new Error(`${file} is damaged: each line must be 32 bytes in base64. Put it back from a backup.`);
  }
}

/** The setting, else a generated token. Processes that share a database share no folder, so they derive theirs. */
export function operatorTokenOf({ operatorToken, databaseUrl, masterKeys, dataDir }: Settings): string {
  if (operatorToken) return operatorToken;
  const format = (bytes: Buffer): string => `tbo_${bytes.toString('hex', 0, 24)}`;
  if (databaseUrl && masterKeys) return format(new Vault(masterKeys).writingKeyFor('operator token'));
  const file = join(dataDir, OPERATOR_TOKEN_FILE);
  const token = readOrCreate(file, () => format(randomBytes(24)));
  if (token === '') throw new Error(`${file} is empty. Delete it, and the next start makes a new token.`);
  return token;
}

/** Writes a file that only its owner can read. A crash leaves either the old content or the new. */
export function writePrivateFile(file: string, content: string | Buffer): void {
  viaDraft(file, content, fs.renameSync);
}

function readOrCreate(file: string, generate: () => string): string {
  if (!fs.existsSync(file)) {
    // Unlike a rename, a link never replaces: of two first starts at once, both keep the winner's key.
    viaDraft(file, `${generate()}\n`, fs.linkSync);
  }
  return fs.readFileSync(file, 'utf8').trim();
}

function viaDraft(
  file: string,
  content: string | Buffer,
  publish: (draft: string, file: string) => void,
): void {
  const folder = dirname(file);
  const draft = join(folder, `.${basename(file)}.${process.pid}`);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, content, { mode: 0o600, flush: true });
    publish(draft, file);
    const descriptor = fs.openSync(folder, 'r');
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
  } catch (cause) {
    if (publish === fs.linkSync && fs.existsSync(file)) return;
    throw new Error(
      `Cannot write ${file} (${(cause as NodeJS.ErrnoException).code}). Set TOOLBOOTH_DATA_DIR to a folder that this user can write.`,
      { cause },
    );
  } finally {
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}
