import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readSkillFile } from '../../src/cli/apply/skill-file.js';
import { cleanUp } from '../support/cleanup.js';
import { folderOf } from './files.js';

afterAll(cleanUp);

const description = 'Refunds. Use when: a customer says "broken", or pays $&.';
const skill = (head: string) => `---\n${head}\n---\n\nLook up $ARGUMENTS.\n`;
const QUOTED = skill(`name: refunds\ndescription: '${description}'`);

test.each([
  ['quotes', QUOTED],
  ['a BOM and CRLF', `\uFEFF${QUOTED.replaceAll('\n', '\r\n')}`],
  ['a colon and no quotes', skill(`description: ${description}\nname: refunds`)],
  ['no-break spaces', skill(`name:\u00A0refunds\ndescription:\u00A0${description}`)],
  ['a folded description', skill(`name: refunds\ndescription: >-\n  ${description}`)],
])('a SKILL.md with %s', async (_how, text) => {
  const [{ value }] = await readSkillFile(join(await folderOf({ 'SKILL.md': text }), 'SKILL.md'));

  expect(value).toEqual({ name: 'refunds', description, instructions: 'Look up $ARGUMENTS.' });
});
