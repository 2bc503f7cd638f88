import type { AppInput } from '../../contract/apps.js';
import { type AppDefinition, checkApp } from '../../tool-types/app/definition.js';
import { SandboxPool } from '../../tool-types/app/sandbox/pool.js';

/** Loads the source in a sandbox of this machine, as the server will, so that a dry run finds its errors too. */
export async function checkAppHere(input: AppInput): Promise<AppDefinition> {
  const sandboxes = new SandboxPool();
  try {
    return await checkApp(input, 'apply', sandboxes);
  } finally {
    await sandboxes.close();
  }
}
