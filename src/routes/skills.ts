import { NameParams, PageQuery, pageOf } from '../contract/shapes.js';
import { Skill, SkillInput } from '../contract/skills.js';
import { deleteSkill, listSkills, putSkill, readSkill } from '../tool-types/internal/skills/store.js';
import { header, IfMatchHeader } from './http/headers.js';
import { ADMIN, EVERY_ROLE, route, stored } from './http/route.js';

export const skillRoutes = [
  route(
    {
      path: 'PUT /v1/skills/:name',
      operationId: 'putSkill',
      summary: 'Publish a skill',
      description: 'The built-ins `skill` and `read_skill` offer it at once.',
      roles: ADMIN,
      params: NameParams,
      headers: IfMatchHeader,
      body: SkillInput,
      yaml: true,
      answer: Skill,
      statuses: [200, 201],
    },
    async ({ db, caller, params, body, request, reply }) =>
      stored(reply, await putSkill(db, caller, params.name, body, header(request, 'if-match'))),
  ),

  route(
    {
      path: 'GET /v1/skills',
      operationId: 'listSkills',
      summary: 'List skills',
      roles: EVERY_ROLE,
      query: PageQuery,
      answer: pageOf(Skill),
    },
    ({ db, caller, query }) => listSkills(db, caller.tenant.id, query),
  ),

  route(
    {
      path: 'GET /v1/skills/:name',
      operationId: 'getSkill',
      summary: 'Read a skill',
      roles: EVERY_ROLE,
      params: NameParams,
      answer: Skill,
    },
    ({ db, caller, params }) => readSkill(db, caller.tenant.id, params.name),
  ),

  route(
    {
      path: 'DELETE /v1/skills/:name',
      operationId: 'deleteSkill',
      summary: 'Delete a skill',
      roles: ADMIN,
      params: NameParams,
    },
    ({ db, caller, params }) => deleteSkill(db, caller, params.name),
  ),
];
