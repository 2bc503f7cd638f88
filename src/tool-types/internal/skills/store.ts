// The skills that a tenant's admins publish.
import type { Page, PageQuery } from '../../../contract/shapes.js';
import type { Skill, SkillInput } from '../../../contract/skills.js';
import type { Database, Rows } from '../../../db/database.js';
import { parseStored, stringifyJson } from '../../../json/index.js';
import {
  type Author,
  changeConfig,
  checkIfMatch,
  checkSameName,
  type Stored,
} from '../../../tenants/change-config.js';
import { NamedTable } from '../../../tenants/named-table.js';

const skills = new NamedTable<Rows.Skill>('skill', (client) => client.skill);

export function putSkill(
  db: Database,
  author: Author,
  name: string,
  input: SkillInput,
  ifMatch?: string,
): Promise<Stored<Skill>> {
  checkSameName(input.name, name);
  const data = {
    description: stringifyJson(input.description),
    instructions: stringifyJson(input.instructions),
  };
  return changeConfig(db, author, async (change) => {
    const before = await skills.find(change.tx, author.tenant.id, name);
    checkIfMatch(ifMatch, before?.version);
    if (before?.description === data.description && before.instructions === data.instructions) {
      return { resource: showSkill(before), created: false };
    }
    const row = await skills.save(change, author.tenant.id, name, data);
    return { resource: showSkill(row), created: !before };
  });
}

export async function findSkill(db: Database, tenantId: string, name: string): Promise<Skill | undefined> {
  const row = await skills.find(db.prisma, tenantId, name);
  return row ? showSkill(row) : undefined;
}

export async function readSkill(db: Database, tenantId: string, name: string): Promise<Skill> {
  return showSkill(await skills.read(db.prisma, tenantId, name));
}

export function listSkills(db: Database, tenantId: string, query: PageQuery): Promise<Page<Skill>> {
  return skills.list(db, tenantId, query, showSkill);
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

export function deleteSkill(db: Database, author: Author, name: string): Promise<void> {
  return changeConfig(db, author, (change) => skills.delete(change, author.tenant.id, name));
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
