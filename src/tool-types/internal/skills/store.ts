// The skills that a tenant's admins publish.

import type { Skill, SkillInput } from '../../../contract/skills.js';
import type { Database, Rows } from '../../../db/database.js';
import { parseStored, stringifyJson } from '../../../json/index.js';
import type { Author, Stored } from '../../../tenants/change-config.js';
import { NamedTable, type Write } from '../../../tenants/named-table.js';
import type { Platform } from '../../../tenants/platform.js';

export const skills = new NamedTable<Rows.Skill, Skill>({
  kind: 'skill',
  table: 'skills',
  model: (client) => client.skill,
  show: showSkill,
});

export function putSkill(
  platform: Platform,
  author: Author,
  write: Write<SkillInput>,
): Promise<Stored<Skill>> {
  const { description, instructions } = write.input;
  return skills.put(platform, author, write, {
    columns: () => ({ description: stringifyJson(description), instructions: stringifyJson(instructions) }),
  });
}

export async function findSkill(db: Database, tenantId: string, name: string): Promise<Skill | undefined> {
  const row = await skills.find(db.prisma, tenantId, { name });
  return row ? showSkill(row) : undefined;
}

export async function skillSummaries(
  db: Database,
  tenantId: string,
): Promise<Pick<Skill, 'name' | 'description'>[]> {
  const rows = await db.prisma.skill.findMany({
    where: { tenant_id: tenantId },
    select: { name: true, description: true },
    orderBy: { name: 'asc' },
  });
  return rows.map(({ name, description }) => ({ name, description: parseStored<string>(description) }));
}

function showSkill(row: Rows.Skill): Skill {
  return {
    name: row.name,
    description: parseStored<string>(row.description),
    instructions: parseStored<string>(row.instructions),
    version: row.version,
    updated_at: row.updated_at.toISOString(),
  };
}
