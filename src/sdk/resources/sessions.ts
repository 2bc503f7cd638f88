import type { Session, SessionInput, SessionQuery, SessionStateView } from '../../contract/sessions.js';
import { path, type RequestOptions } from '../http/transport.js';
import { Created } from './stored.js';

export class Sessions extends Created<SessionInput, Session, SessionQuery> {
  /** Its activated tools, memory, plan, todos and app state. */
  state(id: string, options?: RequestOptions): Promise<SessionStateView> {
    return this.http.send('GET', path`/v1/sessions/${id}/state`, options);
  }
}
