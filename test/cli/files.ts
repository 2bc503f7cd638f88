import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../support/cleanup.js';

/** A new folder that holds these files. */
export async function folderOf(files: Record<string, string | Buffer>): Promise<string> {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  return folder;
}
