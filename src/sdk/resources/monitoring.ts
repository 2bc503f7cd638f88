import type { Delivery, DeliveryQuery } from '../../contract/notifications.js';
import type { Stats, StatsQuery } from '../../contract/stats.js';
import type { Listing } from '../http/listing.js';
import { path, type RequestOptions, Resource } from '../http/transport.js';

export class Statistics extends Resource {
  get(query?: StatsQuery, options?: RequestOptions): Promise<Stats> {
    return this.http.send('GET', '/v1/stats', { ...options, query });
  }
}

export class Deliveries extends Resource {
  list(query?: DeliveryQuery, options?: RequestOptions): Listing<Delivery> {
    return this.http.list('/v1/deliveries', query, options);
  }

  resend(id: string, options?: RequestOptions): Promise<Delivery> {
    return this.http.send('POST', path`/v1/deliveries/${id}/resend`, options);
  }
}
