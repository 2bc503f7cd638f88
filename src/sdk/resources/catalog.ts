import type { CatalogQuery, Format, SearchHits, SearchQuery } from '../../contract/catalog.js';
import type { ProviderTool } from '../../contract/provider-shapes.js';
import { type RequestOptions, Resource } from '../http/transport.js';

export interface CatalogIn<Name extends Format> {
  /** Goes into the provider's request as it is. */
  tools: ProviderTool<Name>[];
  warnings: string[];
}

export class Catalog extends Resource {
  get<Name extends Format>(
    query: CatalogQuery & { format: Name },
    options?: RequestOptions,
  ): Promise<CatalogIn<Name>> {
    return this.http.send('GET', '/v1/catalog', { ...options, query });
  }

  search(query: SearchQuery, options?: RequestOptions): Promise<SearchHits> {
    return this.http.send('GET', '/v1/catalog/search', { ...options, query });
  }
}
