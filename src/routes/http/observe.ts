import type { FastifyInstance } from 'fastify';
import type { Services } from '../services.js';
import { admissionHeaders } from './headers.js';

/** Measures each request to a route of the API, and traces it if tracing is on. Probes and scrapes are left out. */
export function observeRequests(app: FastifyInstance, { metrics, tracing }: Services): void {
  app.addHook('onResponse', (request, { statusCode, elapsedTime }, done) => {
    const { route } = request.routeOptions.config;
    if (route && !route.onWorkers) metrics.requestEnded(route.path, statusCode, elapsedTime);
    done();
  });
  if (!tracing) return;
  app.addHook('onRequest', (request, reply, done) => {
    const { url, config } = request.routeOptions;
    if (url && config.route && !config.route.onWorkers) {
      const span = tracing.request(request.method, url, admissionHeaders(request).traceparent);
      // A call stores this header, so its attempts become children of the request's span.
      request.headers.traceparent = span.traceparent;
      reply.raw.once('close', () => span.end(reply.statusCode, request.sender?.caller?.tenant.id));
    }
    done();
  });
}
