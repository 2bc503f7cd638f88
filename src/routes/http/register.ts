import type { Readable } from 'node:stream';
import type { TSchema } from '@sinclair/typebox';
import type { FastifyInstance, FastifyReply, FastifyRequest, HTTPMethods } from 'fastify';
import { checkShape } from '../../contract/check/index.js';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { closed } from '../../contract/shapes.js';
import { isJsonObject } from '../../json/index.js';
import { afterIoFor } from '../../runtime/after-io.js';
import { memoryBudget } from '../../runtime/memory.js';
import { REQUEST_PATIENCE } from '../../tenants/memory-share.js';
import type { Services } from '../services.js';
import { admitRequest, type Sender } from './access.js';
import { readRequestBody, UNREAD } from './body.js';
import { encoded } from './long-answers.js';
import { type Context, onAbandon, type Route } from './route.js';

const NO_FIELDS = closed({});

declare module 'fastify' {
  interface FastifyRequest {
    /** Set once the request is admitted. */
    sender: Sender | undefined;
  }
}

export function registerRoute(app: FastifyInstance, route: Route, services: Services): void {
  const [method, url] = route.path.split(' ') as [HTTPMethods, string];
  const maxBodyBytes = route.bodyLimit ?? LIMITS.bodyBytes;
  const status = route.statuses?.[0] ?? (route.answer || route.otherAnswers ? 200 : 204);
  app.route({
    method,
    url,
    config: { route },
    async onRequest(request) {
      request.sender = await admitRequest(services, route, request);
      await afterIoFor(request.sender.payer);
    },
    async handler(request, reply) {
      const { caller, payer } = request.sender as Sender;
      const memory = memoryBudget.open(payer, REQUEST_PATIENCE);
      try {
        if (request.body === UNREAD)
          request.body = await readRequestBody(route, { request, reply, memory }, maxBodyBytes);
        // Inheriting the services spares each request a copy of them.
        const context: Context = Object.assign(Object.create(services), checkRequest(route, request), {
          caller,
          request,
          reply: reply.code(status),
          memory,
        });
        const answer = await route.handle(context);
        if (reply.sent || answer === reply) return reply;
        if (!route.answer) return reply.send();
        await afterIoFor(payer);
        // Whoever has changed something must learn what came of it.
        return sendJson(reply, answer, encoded(answer, memory, method === 'GET'));
      } finally {
        // A client that leaves early frees nothing until the work on its request is over.
        onAbandon(reply)(() => memory.close());
      }
    },
  });
}

function sendJson(reply: FastifyReply, answer: unknown, body: string | Readable): FastifyReply {
  if (isJsonObject(answer) && typeof answer.version === 'number') reply.header('etag', `"${answer.version}"`);
  return reply.type('application/json; charset=utf-8').send(body);
}

function checkRequest(route: Route, request: FastifyRequest): Pick<Context, 'params' | 'query' | 'body'> {
  const params = route.params && checkPath(route.params, request);
  if (route.headers) checkShape(route.headers, request.headers);
  const query = checkShape(route.query ?? NO_FIELDS, withoutBlanks(request.query as object), {
    fromText: true,
  });
  // An empty file, or `curl -d @missing`, must not replace a policy with one that has no rules.
  if (request.method === 'PUT' && route.body && (request.body ?? null) === null) {
    throw new Problem(
      'invalid_request',
      'The body is empty. A PUT replaces what is stored, so send all of it.',
    );
  }
  const sent = request.body ?? {};
  const body = route.prepareBody?.(sent, request.params as Record<string, string>) ?? sent;
  return { params, query, body: checkShape(route.body ?? NO_FIELDS, body) };
}

/** A loop that pages or waits may start with these empty. An empty filter or `user_id` is a mistake, and stays one. */
const MAY_BE_BLANK = ['cursor', 'limit', 'wait', 'until'];

function withoutBlanks(query: object): object {
  if (!Object.values(query).includes('')) return query;
  return Object.fromEntries(
    Object.entries(query).filter(([name, value]) => value !== '' || !MAY_BE_BLANK.includes(name)),
  );
}

/** Nothing can be stored under a malformed name, so only a PUT is told what is wrong with it. */
function checkPath(schema: TSchema, request: FastifyRequest): unknown {
  try {
    return checkShape(schema, request.params, { fromText: true });
  } catch (error) {
    if (request.method === 'PUT' || !(error instanceof Problem)) throw error;
    throw new Problem('not_found', `Nothing has such a name or id. ${error.message}`);
  }
}
