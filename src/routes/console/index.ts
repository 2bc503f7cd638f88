// The console's pages and its sign-in. They are for browsers, so the API's description leaves them out.
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Problem } from '../../contract/problem.js';
import { registerRoute } from '../http/register.js';
import type { Services } from '../services.js';
import { signInRoutes } from './sign-in.js';
import { ssoRoutes } from './sso.js';

const BUILT = new URL('../../console/', import.meta.url);
const ASSET = /^\/console\/(assets\/[\w-]+\.(?:js|css|svg))$/;
const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};
const GUARDS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

export function serveConsole(app: FastifyInstance, services: Services): void {
  const zipped = new Map<string, Buffer>();

  async function sendFile(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const [path = ''] = request.url.split('?');
    const isAsset = path.startsWith('/console/assets/');
    // Every other path is a page, which the app finds for itself.
    const name = isAsset ? ASSET.exec(path)?.[1] : 'index.html';
    const bytes = name && (await readFile(new URL(name, BUILT)).catch(() => undefined));
    if (!bytes) {
      const hint = isAsset ? 'Reload the page.' : 'Build it with "npm run build".';
      throw new Problem('not_found', `The console has no such file. ${hint}`);
    }
    reply.type(`${MEDIA_TYPES[extname(name)]}; charset=utf-8`).headers({
      ...GUARDS,
      'cache-control': isAsset ? 'public, max-age=31536000, immutable' : 'no-cache',
      vary: 'accept-encoding',
    });
    if (!isAsset || !request.headers['accept-encoding']?.includes('gzip')) return reply.send(bytes);
    if (!zipped.has(name)) zipped.set(name, await promisify(gzip)(bytes));
    return reply.header('content-encoding', 'gzip').send(zipped.get(name));
  }

  app.get('/console', sendFile);
  app.get('/console/*', sendFile);
  for (const route of [...signInRoutes, ...ssoRoutes]) registerRoute(app, route, services);
}
