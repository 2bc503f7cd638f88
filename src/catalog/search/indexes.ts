import { LRUCache } from 'lru-cache';
import { buildSearchIndex, type SearchableTool, type SearchIndex } from './index.js';

const CACHE_BYTES = 256 * 1024 * 1024;
/** An index, with the tools that it keeps alive, takes about this much for each character of their text. */
const BYTES_PER_CHARACTER = 10;

type Listing = ReadonlyMap<string, { size: number }>;

/** Each tenant's latest search index, from which its next is made. */
export class SearchIndexes {
  private readonly latest = new LRUCache<string, { listing: Listing; index: Promise<SearchIndex> }>({
    maxSize: CACHE_BYTES,
  });

  /** `describe` is asked only when `listing` is not the one that was last indexed. */
  of(tenantId: string, listing: Listing, describe: () => Promise<SearchableTool[]>): Promise<SearchIndex> {
    const known = this.latest.get(tenantId);
    if (known?.listing === listing) return known.index;
    const index = Promise.all([describe(), known?.index]).then(
      ([tools, earlier]) => earlier?.updated(tools) ?? buildSearchIndex(tools),
    );
    const size = [...listing.values()].reduce((sum, tool) => sum + tool.size * BYTES_PER_CHARACTER, 1024);
    this.latest.set(tenantId, { listing, index }, { size: Math.min(size, CACHE_BYTES) });
    index.catch(() => this.latest.delete(tenantId));
    return index;
  }
}
