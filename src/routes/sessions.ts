import { seesFacts } from '../access/caller.js';
import { MarkName } from '../contract/marks.js';
import {
  Session,
  SessionInput,
  SessionQuery,
  SessionStateQuery,
  SessionStateView,
} from '../contract/sessions.js';
import { closed, IdParams, pageOf } from '../contract/shapes.js';
import { clearMark } from '../sessions/marks.js';
import { sessionOverview } from '../sessions/overview.js';
import { showSession } from '../sessions/sessions.js';
import { CALLERS, route } from './http/route.js';

const READERS = ['admin', 'agent', 'reviewer', 'auditor'] as const;

export const sessionRoutes = [
  route(
    {
      path: 'POST /v1/sessions',
      operationId: 'createSession',
      summary: 'Create a session',
      description:
        'Its context, tools, rules and mode are fixed from then on. One that is found by its `external_id` is 200.',
      roles: CALLERS,
      keysOnly: true,
      body: SessionInput,
      answer: Session,
      statuses: [201, 200],
    },
    async ({ sessions, catalog, caller, body, reply, memory }) => {
      const { session, isNew } = await sessions.open(
        caller,
        body,
        () => catalog.vocabulary(caller.tenant),
        memory,
      );
      if (!isNew) reply.code(200);
      return showSession(session);
    },
  ),

  route(
    {
      path: 'GET /v1/sessions',
      operationId: 'listSessions',
      summary: 'List sessions, newest first',
      roles: READERS,
      query: SessionQuery,
      answer: pageOf(Session),
    },
    ({ sessions, caller, query, memory }) => sessions.list(caller, query, memory),
  ),

  route(
    {
      path: 'GET /v1/sessions/:id',
      operationId: 'getSession',
      summary: 'Read a session',
      roles: READERS,
      params: IdParams,
      answer: Session,
    },
    async ({ sessions, caller, params, memory }) =>
      showSession(await sessions.read(caller, params.id, memory)),
  ),

  route(
    {
      path: 'GET /v1/sessions/:id/state',
      operationId: 'getSessionState',
      summary: "Read a session's memory, plan, todos, marks and other state",
      roles: READERS,
      params: IdParams,
      query: SessionStateQuery,
      answer: SessionStateView,
    },
    async ({ db, sessions, rulebook, caller, params, query, memory }) =>
      sessionOverview(db, await sessions.find(caller, params.id), query.cursor, memory, {
        declared: (await rulebook.policy(caller.tenant)).marks ?? [],
        showsItems: seesFacts(caller),
      }),
  ),

  route(
    {
      path: 'DELETE /v1/sessions/:id/marks/:name',
      operationId: 'clearSessionMark',
      summary: "Clear one of a session's marks",
      description: 'It is empty from then on, also if it had failed. This is recorded as an event.',
      roles: ['admin', 'reviewer'],
      params: closed({ ...IdParams.properties, name: MarkName }),
    },
    async ({ db, sessions, rulebook, caller, params }) =>
      clearMark(db, await sessions.find(caller, params.id), params.name, {
        actor: caller.subject,
        declared: (await rulebook.policy(caller.tenant)).marks ?? [],
      }),
  ),

  route(
    {
      path: 'DELETE /v1/sessions/:id',
      operationId: 'deleteSession',
      summary: 'Delete a session, its state and its grants',
      description: 'Its calls stay.',
      roles: CALLERS,
      keysOnly: true,
      params: IdParams,
    },
    ({ sessions, caller, params }) => sessions.delete(caller, params.id),
  ),
];
