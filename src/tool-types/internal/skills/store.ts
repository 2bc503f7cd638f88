// The skills that a tenant's admins publish.
import { invalidField, notFound } from '../../../contract/problem.js';
import type { Page, PageQuery } from '../../../contract/shapes.js';
import type { Skill, SkillInput } from '../../../contract/skills.js';
import type { Database, Rows } from '../../../db/database.js';
import { rowsFor, toPage } from '../../../db/page.js';
import { parseStored, stringifyJson } from '../../../json/index.js';
import { type Author, changeConfig, checkIfMatch, type Stored } from '../../../tenants/change-config.js';

export function putSkill(
  db: Database,
  author: Author,
  name: string,
  input: SkillInput,
  ifMatch?: string,
): Promise<Stored<Skill>> {
  if (input.name !== undefined && input.name !== name)
    throw invalidField('/name', `It must be ${name}, as in the URL.`);
  const key = { tenant_id: author.tenant.id, name };
  const data = {
    description: stringifyJson(input.description),
    instructions: stringifyJson(input.instructions),
  };
  return changeConfig(db, author, async ({ tx, record }) => {
    const before = await tx.skill.findFirst({ where: key });
    checkIfMatch(ifMatch, before?.version);
    if (before?.description === data.description && before.instructions === data.instructions) {
      return { resource: showSkill(before), created: false };
    }
    const row = await tx.skill.upsert({
      where: { tenant_id_name: key },
      create: { ...key, ...data },
      update: { ...data, version: { increment: 1 }, updated_at: new Date() },
    });
    record({ type: before ? 'skill.updated' : 'skill.created', id: name, data: { version: row.version } });
    return { resource: showSkill(row), created: !before };
  });
}

export async function findSkill(db: Database, tenantId: string, name: string): Promise<Skill | undefined> {
  const row = await db.prisma.skill.findFirst({ where: { tenant_id: tenantId, name } });
  return row ? showSkill(row) : undefined;
}

export async function readSkill(db: Database, tenantId: string, name: string): Promise<Skill> {
  const skill = await findSkill(db, tenantId, name);
  if (!skill) throw notFound('skill', name);
  return skill;
}

export async function listSkills(db: Database, tenantId: string, query: PageQuery): Promise<Page<Skill>> {
  const rows = await db.prisma.skill.findMany({
    where: { tenant_id: tenantId, name: { gt: query.cursor } },
    orderBy: { name: 'asc' },
    take: rowsFor(query),
  });
  return toPage(rows, query, (row) => row.name, showSkill);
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
  return changeConfig(db, author, async ({ tx, record }) => {
    const { count } = await tx.skill.deleteMany({ where: { tenant_id: author.tenant.id, name } });
    if (count === 0) throw notFound('skill', name);
    record({ type: 'skill.deleted', id: name });
  });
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
