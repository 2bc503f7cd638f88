import { Type } from '@sinclair/typebox';
import { Problem } from '../contract/problem.js';
import { choice, named } from '../contract/shapes.js';
import { PUBLIC, route } from './http/route.js';

const Health = named('Health', Type.Object({ status: choice(['ok']) }));
const probe = { roles: PUBLIC, onWorkers: true, answer: Health };
const PING = { name: 'ping', text: 'SELECT 1' };

export const healthRoutes = [
  route(
    { ...probe, path: 'GET /healthz', operationId: 'getHealth', summary: 'Check that the process is alive' },
    () => ({
      status: 'ok' as const,
    }),
  ),

  route(
    {
      ...probe,
      path: 'GET /readyz',
      operationId: 'getReadiness',
      summary: 'Check that the process can take requests',
      description: 'It needs Postgres, and not Redis: while Redis is down, calls are accepted and wait.',
    },
    async ({ db, draining, greeted }) => {
      await greeted;
      if (draining.aborted) throw new Problem('unavailable', 'The process is shutting down.');
      await db.run(PING);
      return { status: 'ok' as const };
    },
  ),
];
