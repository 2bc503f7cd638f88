import { basename, dirname, resolve } from 'node:path';
import { isJsonObject } from '../../json/index.js';
import { fromYaml, readSource } from './documents.js';
import { Faults } from './faults.js';
import type { Located } from './located.js';

const FRONT_MATTER = /^(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n|$)(.*)$/s;
/** Text that is pasted from a web page has no-break spaces where YAML needs plain ones. */
const SPACE_AFTER_KEY = /^([\w-]+:)\u00A0/gm;
/** YAML refuses `description: Use when: …`, but skills are often written so. */
const PROSE_WITH_COLON = /^description: +([^\s"'|>].*:(?: .*)?)$(?!\n[ \t]+\S)/m;

/** A `SKILL.md`: front matter, then the instructions. Fields that are meant for other hosts are left out. */
export async function readSkillFile(file: string): Promise<Located[]> {
  const [, head = '', body = ''] = FRONT_MATTER.exec(await readSource(file)) ?? [];
  const [front] = fromYaml(file, asYaml(head));
  if (!front || !isJsonObject(front.value)) {
    const detail = 'Begin with `name` and `description`, between two lines of ---.';
    throw new Faults([{ file, line: 1, detail }]);
  }
  const { name = basename(dirname(resolve(file))), description = null } = front.value;
  return [front.holding({ name, description, instructions: body.trim() })];
}

function asYaml(head: string): string {
  return head
    .replace(SPACE_AFTER_KEY, '$1 ')
    .replace(PROSE_WITH_COLON, (_line, prose: string) => `description: ${JSON.stringify(prose.trimEnd())}`);
}
