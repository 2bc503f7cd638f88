import type { Identity, IdentityInput } from '../../contract/identity.js';
import type { RequestOptions } from '../http/transport.js';
import { Single } from './stored.js';

export class IdentityProvider extends Single<IdentityInput, Identity> {
  delete(options?: RequestOptions): Promise<void> {
    return this.http.send('DELETE', this.base, options);
  }
}
