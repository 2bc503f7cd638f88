// /mcp speaks its own protocol, so it is not in the OpenAPI document. The SDK is loaded by the first request.
import { Readable } from 'node:stream';
import { Type } from '@sinclair/typebox';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Problem } from '../../contract/problem.js';
import { anyJson, closed, label } from '../../contract/shapes.js';
import type { JsonValue } from '../../json/index.js';
import { afterIoFor } from '../../runtime/after-io.js';
import { admissionHeaders, header } from '../http/headers.js';
import { registerRoute } from '../http/register.js';
import { CALLERS, onAbandon, type Route, route } from '../http/route.js';
import type { Services } from '../services.js';
import { ACCEPTS_BOTH, asPlainJson, namesEventStream } from './plain-json.js';
import { McpQuery, standingOf } from './request.js';
import { describeResource } from './resource-metadata.js';

const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);

export function serveMcp(app: FastifyInstance, services: Services): void {
  app.register(async (scope) => {
    scope.addHook('onRequest', async (request) => checkOrigin(request, services.platform.publicUrl));
    describeResource(scope, services);
    for (const url of ['/mcp', '/mcp/:tenant'] as const) {
      registerRoute(scope, mcpRoute(url), services);
      // There are no protocol sessions to listen to or to end.
      scope.route({
        method: ['GET', 'DELETE'],
        url,
        handler: (_request, reply) => reply.code(405).header('allow', 'POST').send(),
      });
    }
  });
}

function mcpRoute(url: `/${string}`): Route {
  return route(
    {
      path: `POST ${url}`,
      operationId: 'mcp',
      summary: 'The MCP endpoint',
      roles: CALLERS,
      params: closed({ tenant: Type.Optional(label()) }),
      query: McpQuery,
      body: anyJson(),
    },
    async (context) => {
      const { platform, caller, params, query, request, reply } = context;
      if ((params.tenant ?? caller.tenant.id) !== caller.tenant.id)
        throw new Problem('unauthenticated', 'This key or token is not of the tenant that the URL names.');
      const asked = { services: context, caller, query, traceparent: admissionHeaders(request).traceparent };
      // A fault in the URL shows when the host connects, not at its first call.
      await standingOf(asked);

      const gone = new AbortController();
      onAbandon(reply)(() => gone.abort());
      const headers = Object.keys(request.headers).map((name): [string, string] => [
        name,
        header(request, name) ?? '',
      ]);
      const webRequest = new Request(`${platform.publicUrl}/mcp`, {
        method: 'POST',
        headers,
        signal: gone.signal,
      });
      webRequest.headers.set('accept', ACCEPTS_BOTH);
      const { answerMcp } = await import('./server.js');
      // The requests that came while it was loading get here together.
      await afterIoFor(caller.tenant.id);
      const { response, chunks } = await answerMcp(asked, webRequest, (request.body ?? null) as JsonValue);
      // A request stops following its signal once it is collected, so it is kept until the end.
      reply.raw.once('close', () => webRequest.signal);
      reply.code(response.status).headers(Object.fromEntries(response.headers));
      const isUnreadable =
        namesEventStream(response.headers.get('content-type')) &&
        !namesEventStream(header(request, 'accept'));
      if (isUnreadable) reply.header('content-type', 'application/json');
      const text = isUnreadable ? asPlainJson(chunks, Array.isArray(request.body)) : chunks;
      return reply.send(response.body ? Readable.from(text, { objectMode: false }) : undefined);
    },
  );
}

/** A page of another origin must not reach the server through its visitor's browser. */
function checkOrigin(request: FastifyRequest, publicUrl: string): void {
  const origin = header(request, 'origin');
  const own = new URL(publicUrl);
  if (origin === undefined || origin === own.origin) return;
  if (LOOPBACK.has(own.hostname) && URL.canParse(origin) && LOOPBACK.has(new URL(origin).hostname)) return;
  throw new Problem(
    'forbidden',
    `A browser may use /mcp only from ${own.origin}, which TOOLBOOTH_PUBLIC_URL sets.`,
  );
}
