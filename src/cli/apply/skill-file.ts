import { basename, dirname, resolve } from 'node:path';
import { isJsonObject } from '../../json/index.js';
import { fromYaml, readSource } from './documents.js';
import { Faults } from './faults.js';
import type { Located } from './located.js';

const FRONT_MATTER = /^(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n|$)(.*)$/s;

/** A `SKILL.md`: front matter, then the instructions. Fields that are meant for other hosts are left out. */
export async function readSkillFile(file: string): Promise<Located[]> {
  const [, head = '', body = ''] = FRONT_MATTER.exec(await readSource(file)) ?? [];
  const [front] = fromYaml(file, head);
  if (!front || !isJsonObject(front.value)) {
    const detail = 'Begin with `name` and `description`, between two lines of ---.';
    throw new Faults([{ file, line: 1, detail }]);
  }
  const { name = basename(dirname(resolve(file))), description = null } = front.value;
  return [front.holding({ name, description, instructions: body.trim() })];
}
