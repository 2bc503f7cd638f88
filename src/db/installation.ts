import type { Database } from './database.js';
import { UnknownMasterKeyError, type Vault } from './vault.js';

const CHECK_TEXT = 'toolbooth';

/** Stops a process that could not read what the others have encrypted, or would write what they cannot. */
export async function checkMasterKey(db: Database, vault: Vault): Promise<void> {
  const { installation } = db.prisma;
  await installation.createMany({ data: { key_check: vault.encrypt('', CHECK_TEXT) }, skipDuplicates: true });
  const { key_check } = await installation.findFirstOrThrow();
  try {
    vault.decrypt('', key_check);
  } catch {
    throw new UnknownMasterKeyError(
      'TOOLBOOTH_MASTER_KEY is not the key that this database was encrypted with. Set it to that key. ' +
        'To rotate, list the new key first and keep the old one after a comma.',
    );
  }
}
