import { type FastifyBaseLogger, type FastifyInstance, fastify, LogController } from 'fastify';
import { LIMITS } from '../contract/limits.js';
import { didYouMean } from '../contract/nearest.js';
import { Problem } from '../contract/problem.js';
import { noteConnection } from '../runtime/after-io.js';
import { serveConsentPages } from './consent-pages.js';
import { serveConsole } from './console/index.js';
import { leaveBodiesUnread } from './http/body.js';
import { refuseUnparsed, sendProblem } from './http/problems.js';
import { registerRoute } from './http/register.js';
import { ROUTE_GROUPS } from './index.js';
import { serveMcp } from './mcp/index.js';
import type { Services } from './services.js';
import { serveSlackRequests } from './slack-requests.js';

/** `serve` says where it listens, once it can take calls. */
class QuietStart extends LogController {
  override serverListening(): void {}
}

/** A process without the API role serves only health and metrics. */
export function createApp(services: Services, { api }: { api: boolean }): FastifyInstance {
  const app = fastify({
    loggerInstance: services.platform.log as FastifyBaseLogger,
    // A URL can hold a callback's signature, so requests are logged below, by their route.
    logController: new QuietStart({ disableRequestLogging: true }),
    childLoggerFactory: (logger) => logger,
    exposeHeadRoutes: false,
    return503OnClosing: false,
    http: { maxHeaderSize: LIMITS.headBytes },
    requestTimeout: 120_000,
    routerOptions: { maxParamLength: 4096, ignoreTrailingSlash: true },
    frameworkErrors: sendProblem,
    clientErrorHandler: refuseUnparsed,
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
  });
  app.server.on('connection', noteConnection);
  app.decorateRequest('sender', undefined);
  app.setErrorHandler(sendProblem);
  leaveBodiesUnread(app);
  if (app.log.level === 'debug' || app.log.level === 'trace') logRequests(app);

  const routes = ROUTE_GROUPS.flatMap((group) => group.routes).filter((route) => api || route.onWorkers);
  const paths = routes.map(({ path }) => path);
  app.setNotFoundHandler((request) => {
    const asked = `${request.method} ${request.url.split('?')[0]?.slice(0, 200)}`;
    const hint = api ? didYouMean(asked, paths) : ' This process is a worker: TOOLBOOTH_ROLES lacks "api".';
    throw new Problem('not_found', `There is no route ${asked}.${hint}`);
  });
  if (api) {
    serveDocs(app);
    serveConsole(app, services);
    serveMcp(app, services);
    serveConsentPages(app, services);
    serveSlackRequests(app, services);
  }
  for (const route of routes) registerRoute(app, route, services);
  return app;
}

/** `registerRoute` checks requests and writes answers, keeping their JSON whole, so Fastify need not load its own tools. */
function noCompiler(): never {
  throw new Error('A route may not give Fastify a schema. Register it with registerRoute.');
}

function serveDocs(app: FastifyInstance): void {
  let loading: Promise<FastifyInstance> | undefined;
  for (const path of ['/openapi.json', '/docs', '/docs/*']) {
    app.get(path, async (request, reply) => {
      loading ??= import('./api-docs.js').then(({ createDocsApp }) => createDocsApp());
      const docs = await loading;
      docs.routing(request.raw, reply.hijack().raw);
    });
  }
}

function logRequests(app: FastifyInstance): void {
  app.addHook('onResponse', async ({ method, routeOptions, sender, log }, { statusCode, elapsedTime }) => {
    log.debug(
      {
        method,
        route: routeOptions.url,
        tenant: sender?.caller?.tenant.id,
        status: statusCode,
        ms: Math.round(elapsedTime),
      },
      'request',
    );
  });
}
