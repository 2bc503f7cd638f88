import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { type FastifyBaseLogger, type FastifyInstance, fastify, LogController } from 'fastify';
import { LIMITS } from '../contract/limits.js';
import { didYouMean } from '../contract/nearest.js';
import { Problem } from '../contract/problem.js';
import { serveConsentPages } from './consent-pages.js';
import { serveConsole } from './console/index.js';
import { readBodies } from './http/body.js';
import { describeRoute, swaggerOptions } from './http/openapi.js';
import { refuseUnparsed, sendProblem } from './http/problems.js';
import { registerRoute } from './http/register.js';
import { ROUTE_GROUPS } from './index.js';
import { serveMcp } from './mcp/index.js';
import type { Services } from './services.js';

/** `serve` says where it listens, once it can take calls. */
class QuietStart extends LogController {
  override serverListening(): void {}
}

/** A process without the API role serves only health and metrics. */
export async function createApp(
  services: Services | undefined,
  { api }: { api: boolean },
): Promise<FastifyInstance> {
  const app = fastify({
    loggerInstance: services?.platform.log as FastifyBaseLogger | undefined,
    // A URL can hold a callback's signature, so requests are logged below, by their route.
    logController: new QuietStart({ disableRequestLogging: true }),
    exposeHeadRoutes: false,
    return503OnClosing: false,
    http: { maxHeaderSize: LIMITS.headBytes },
    requestTimeout: 120_000,
    routerOptions: { maxParamLength: 4096, ignoreTrailingSlash: true },
    frameworkErrors: sendProblem,
    clientErrorHandler: refuseUnparsed,
  });
  // Schemas only describe the routes here: `registerRoute` checks requests, and keeps their JSON whole.
  app.setValidatorCompiler(() => () => true);
  app.decorateRequest('caller', undefined);
  app.setErrorHandler(sendProblem);
  readBodies(app);
  if (app.log.level === 'debug' || app.log.level === 'trace') logRequests(app);

  const groups = ROUTE_GROUPS.map((group) => ({
    ...group,
    routes: group.routes.filter((route) => api || route.onWorkers),
  }));
  const paths = groups.flatMap(({ routes }) => routes.map(({ path }) => path));
  app.setNotFoundHandler((request) => {
    const asked = `${request.method} ${request.url.split('?')[0]?.slice(0, 200)}`;
    const hint = api ? didYouMean(asked, paths) : ' This process is a worker: TOOLBOOTH_ROLES lacks "api".';
    throw new Problem('not_found', `There is no route ${asked}.${hint}`);
  });
  if (api) {
    await app.register(swagger, swaggerOptions(groups));
    await app.register(swaggerUi, {
      routePrefix: '/docs',
      logo: { type: 'image/svg+xml', content: '<svg xmlns="http://www.w3.org/2000/svg"/>' },
      theme: { title: 'Toolbooth API' },
    });
    app.get('/openapi.json', () => app.swagger());
    serveConsole(app, services);
  }
  if (api && services) {
    serveMcp(app, services);
    serveConsentPages(app, services);
  }
  for (const { tag, routes } of groups) {
    for (const route of routes) registerRoute(app, route, describeRoute(route, tag), services);
  }
  return app;
}

export async function describeApi(): Promise<object> {
  const app = await createApp(undefined, { api: true });
  await app.ready();
  const document = app.swagger();
  await app.close();
  return document;
}

function logRequests(app: FastifyInstance): void {
  app.addHook('onResponse', async ({ method, routeOptions, caller, log }, { statusCode, elapsedTime }) => {
    log.debug(
      {
        method,
        route: routeOptions.url,
        tenant: caller?.tenant.id,
        status: statusCode,
        ms: Math.round(elapsedTime),
      },
      'request',
    );
  });
}
