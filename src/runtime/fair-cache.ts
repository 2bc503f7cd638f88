// Caches of what tenants store. Their sizes are stated together here, since they must fit one heap together.
import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';

/** Each cache's part of the heap. They come to a quarter of it. */
const PARTS = {
  configuration: 0.07,
  toolVersions: 0.08,
  toolListings: 0.03,
  searchIndexes: 0.04,
  catalogs: 0.03,
};

export function cacheBytes(cache: keyof typeof PARTS): number {
  return Math.floor(getHeapStatistics().heap_size_limit * PARTS[cache]);
}

const BYTES_PER_VALUE = 32;

/** About what plain data takes in memory. An instance of a class is taken to belong to something else. */
export function heapBytesOf(value: unknown): number {
  if (typeof value === 'string') return BYTES_PER_VALUE + 2 * value.length;
  if (typeof value !== 'object' || value === null) return BYTES_PER_VALUE;
  const isCollection = Array.isArray(value) || value instanceof Map || value instanceof Set;
  const isPlain = Object.getPrototypeOf(value) === Object.prototype;
  let bytes = BYTES_PER_VALUE;
  for (const member of isCollection ? value : isPlain ? Object.entries(value) : [])
    bytes += heapBytesOf(member);
  return bytes;
}

interface Entry<Value> {
  key: string;
  value: Value;
  bytes: number;
  share: Share<Value>;
}

interface Share<Value> {
  tenantId: string;
  /** The oldest first. */
  entries: Map<string, Entry<Value>>;
  bytes: number;
}

/**
 * A cache that drops what was used least recently. A tenant that has half of it drops its own entries to make
 * room, so it cannot empty the cache of everyone else's.
 */
export class FairCache<Value> {
  private readonly shares = new Map<string, Share<Value>>();
  private readonly all: LRUCache<Entry<Value>, Entry<Value>>;
  private readonly shareBytes: number;

  constructor(maxBytes: number) {
    this.shareBytes = Math.floor(maxBytes / 2);
    this.all = new LRUCache({ maxSize: maxBytes, dispose: (entry) => this.forget(entry) });
  }

  get(tenantId: string, key: string): Value | undefined {
    const entry = this.shares.get(tenantId)?.entries.get(key);
    return entry && this.all.get(entry)?.value;
  }

  /** A value that is larger than a tenant's half is not kept. */
  set(tenantId: string, key: string, value: Value, bytes: number): void {
    this.delete(tenantId, key);
    if (bytes > this.shareBytes) return;
    const share = this.shares.get(tenantId) ?? { tenantId, entries: new Map(), bytes: 0 };
    for (const oldest of share.entries.values()) {
      if (share.bytes + bytes <= this.shareBytes) break;
      this.all.delete(oldest);
    }
    const entry = { key, value, bytes, share };
    share.entries.set(key, entry);
    share.bytes += bytes;
    this.shares.set(tenantId, share);
    this.all.set(entry, entry, { size: Math.max(1, Math.ceil(bytes)) });
  }

  delete(tenantId: string, key: string): void {
    const entry = this.shares.get(tenantId)?.entries.get(key);
    if (entry) this.all.delete(entry);
  }

  private forget({ key, bytes, share }: Entry<Value>): void {
    share.entries.delete(key);
    share.bytes -= bytes;
    if (share.entries.size === 0) this.shares.delete(share.tenantId);
  }
}

const LOADING_BYTES = 1024;

/** A `FairCache` of values that take time to load. Those who ask meanwhile share the load, and a failure is not kept. */
export class LoadingCache {
  private readonly cache: FairCache<Promise<unknown>>;

  constructor(maxBytes: number) {
    this.cache = new FairCache(maxBytes);
  }

  /** One key must always stand for one type of value. */
  get<Value>(
    tenantId: string,
    key: string,
    load: () => Promise<Value>,
    bytesOf: (value: Value) => number,
  ): Promise<Value> {
    const known = this.cache.get(tenantId, key);
    if (known) return known as Promise<Value>;
    const value = load();
    this.cache.set(tenantId, key, value, LOADING_BYTES + key.length);
    value.then(
      (loaded) => this.cache.set(tenantId, key, value, key.length + bytesOf(loaded)),
      () => this.cache.delete(tenantId, key),
    );
    return value;
  }
}
