import type { PublishedQuery, PublishedVersion } from '../../contract/published.js';
import type { PageQuery } from '../../contract/shapes.js';
import type { Listing } from '../http/listing.js';
import { path, type RequestOptions, type WriteOptions } from '../http/transport.js';
import { AtPath } from './stored.js';

/** Apps or agents. Each is named `namespace/name`, and has immutable versions. */
export class Published<Input, Stored> extends AtPath {
  /** Makes a new version, unless the latest is the same. */
  put(name: string, body: Input, options?: WriteOptions): Promise<Stored> {
    return this.http.send('PUT', this.#pathOf(name), { ...options, body });
  }

  list(query?: PublishedQuery, options?: RequestOptions): Listing<PublishedVersion> {
    return this.http.list(this.base, query, options);
  }

  /** The latest version. */
  get(name: string, options?: RequestOptions): Promise<Stored> {
    return this.http.send('GET', this.#pathOf(name), options);
  }

  versions(name: string, query?: PageQuery, options?: RequestOptions): Listing<PublishedVersion> {
    return this.http.list(`${this.#pathOf(name)}/versions`, query, options);
  }

  version(name: string, version: number, options?: RequestOptions): Promise<Stored> {
    return this.http.send('GET', this.#pathOf(name) + path`/versions/${version}`, options);
  }

  /** Removes every version. */
  delete(name: string, options?: RequestOptions): Promise<void> {
    return this.http.send('DELETE', this.#pathOf(name), options);
  }

  #pathOf(name: string): string {
    const [, namespace, own] = /^([^/]+)\/([^/]+)$/.exec(name) ?? [];
    if (!namespace || !own)
      throw new Error(`Write the name as namespace/name, unlike ${JSON.stringify(name)}.`);
    return this.base + path`/${namespace}/${own}`;
  }
}
