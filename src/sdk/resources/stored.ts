// The shapes that most configuration has.
import type { PageQuery } from '../../contract/shapes.js';
import type { Listing } from '../http/listing.js';
import { path, type RequestOptions, Resource, type Transport, type WriteOptions } from '../http/transport.js';

export abstract class AtPath extends Resource {
  constructor(
    http: Transport,
    protected readonly base: string,
  ) {
    super(http);
  }
}

/** One document for the whole tenant. */
export class Single<Input, Stored> extends AtPath {
  put(body: Input, options?: WriteOptions): Promise<Stored> {
    return this.http.send('PUT', this.base, { ...options, body });
  }

  get(options?: RequestOptions): Promise<Stored> {
    return this.http.send('GET', this.base, options);
  }
}

/** Resources that can be listed, read and deleted. */
export class Collection<Stored, Query extends PageQuery = PageQuery> extends AtPath {
  list(query?: Query, options?: RequestOptions): Listing<Stored> {
    return this.http.list(this.base, query, options);
  }

  get(id: string, options?: RequestOptions): Promise<Stored> {
    return this.http.send('GET', this.base + path`/${id}`, options);
  }

  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.http.send('DELETE', this.base + path`/${id}`, options);
  }
}

/** Resources that are stored whole, under a name of your choice. */
export class Named<Input, Stored> extends Collection<Stored> {
  put(name: string, body: Input, options?: WriteOptions): Promise<Stored> {
    return this.http.send('PUT', this.base + path`/${name}`, { ...options, body });
  }
}

/** Resources that the server gives an id. */
export class Created<Input, Stored, Query extends PageQuery = PageQuery, New = Stored> extends Collection<
  Stored,
  Query
> {
  create(body: Input, options?: RequestOptions): Promise<New> {
    return this.http.send('POST', this.base, { ...options, body });
  }
}
