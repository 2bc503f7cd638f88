// The OpenAPI document and its browser. They are an app of their own, so that a server starts without them.
import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { type FastifyInstance, fastify, type HTTPMethods } from 'fastify';
import { Problem } from '../contract/problem.js';
import { describeRoute, swaggerOptions } from './http/openapi.js';
import { sendProblem } from './http/problems.js';
import { ROUTE_GROUPS } from './index.js';

export async function createDocsApp(): Promise<FastifyInstance> {
  const app = fastify({ exposeHeadRoutes: false, routerOptions: { ignoreTrailingSlash: true } });
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler(() => {
    throw new Problem('not_found', "The API's docs have no such file. They start at /docs.");
  });
  await app.register(swagger, swaggerOptions(ROUTE_GROUPS));
  await app.register(swaggerUi, {
    routePrefix: '/docs',
    logo: { type: 'image/svg+xml', content: '<svg xmlns="http://www.w3.org/2000/svg"/>' },
    theme: { title: 'Toolbooth API' },
  });
  app.get('/openapi.json', () => app.swagger());

  // The API's routes are here only to be described: no request for one is passed on to this app.
  app.setValidatorCompiler(() => () => true);
  for (const { tag, routes } of ROUTE_GROUPS) {
    for (const route of routes) {
      const [method, url] = route.path.split(' ') as [HTTPMethods, string];
      app.route({ method, url, schema: describeRoute(route, tag), handler: () => {} });
    }
  }
  await app.ready();
  return app;
}
