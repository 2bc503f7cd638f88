import { Type } from '@sinclair/typebox';
import { exportCatalog, searchCatalog } from '../calls/gate/model-catalog.js';
import { Catalog, CatalogQuery, SearchHits, SearchQuery } from '../contract/catalog.js';
import { afterIoFor } from '../runtime/after-io.js';
import { header } from './http/headers.js';
import { CALLERS, route } from './http/route.js';

export const catalogRoutes = [
  route(
    {
      path: 'GET /v1/catalog',
      operationId: 'getCatalog',
      summary: "Get the tools in a provider's format",
      description:
        'It leaves out hidden tools, deferred ones that the session has not activated, and whatever this caller could never run. The answer has an `ETag`.',
      roles: CALLERS,
      query: CatalogQuery,
      headers: Type.Object({
        'if-none-match': Type.Optional(
          Type.String({
            description: 'The `ETag` of an earlier answer. If it still holds, the answer is 304.',
          }),
        ),
      }),
      answer: Catalog,
      statuses: [200, 304],
    },
    async (context) => {
      const { caller, query, request, reply, memory } = context;
      const { body, etag } = await exportCatalog(context, caller, query);
      reply.headers({ etag, 'cache-control': 'private, no-cache' });
      if (isAmong(etag, header(request, 'if-none-match'))) return reply.code(304).send();
      await memory.reserve(body.length);
      // All who asked while it was being written get here together.
      await afterIoFor(caller.tenant.id);
      return reply.type('application/json; charset=utf-8').send(body);
    },
  ),

  route(
    {
      path: 'GET /v1/catalog/search',
      operationId: 'searchCatalog',
      summary: 'Find tools for a question',
      description:
        'Searches the tools that this caller could be offered, deferred ones included. It activates none.',
      roles: CALLERS,
      query: SearchQuery,
      answer: SearchHits,
    },
    (context) => searchCatalog(context, context.caller, context.query),
  ),
];

/** A proxy that compresses an answer marks its tag as weak, and the client sends it back so. */
function isAmong(etag: string, tags = ''): boolean {
  return tags.split(',').some((tag) => ['*', etag, `W/${etag}`].includes(tag.trim()));
}
