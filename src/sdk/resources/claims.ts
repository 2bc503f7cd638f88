import type { Sample, SampleRequest } from '../../contract/agents.js';
import type {
  Answer,
  Call,
  Claims as Claimed,
  ClaimedCall,
  ClaimInput,
  Heartbeat,
} from '../../contract/calls.js';
import type { Runner } from '../../contract/runners.js';
import type { StateValue } from '../../contract/sessions.js';
import type { PageQuery } from '../../contract/shapes.js';
import { unlessMissing } from '../http/errors.js';
import type { Listing } from '../http/listing.js';
import {
  type ApiRequest,
  type Method,
  path,
  type RequestOptions,
  Resource,
  SLOW,
} from '../http/transport.js';

export type Claim = Pick<ClaimedCall, 'id' | 'claim_token'>;

/** Exclusive leases on client calls, and what their holder may do. */
export class Claims extends Resource {
  async take(
    body: ClaimInput,
    { wait, ...options }: RequestOptions & { wait?: number } = {},
  ): Promise<ClaimedCall[]> {
    const request = { ...options, query: { wait }, takes: wait, body, repeatable: true };
    return (await this.http.send<Claimed>('POST', '/v1/calls/claim', request)).data;
  }

  heartbeat({ id, claim_token }: Claim, progress?: unknown, options?: RequestOptions): Promise<Heartbeat> {
    const request = { ...options, body: { claim_token, progress }, repeatable: true };
    return this.http.send('POST', path`/v1/calls/${id}/heartbeat`, request);
  }

  /** The work is done by now, so this outlasts a restart of the server. */
  answer({ id, claim_token }: Claim, answer: Answer, options?: RequestOptions): Promise<Call> {
    const request = { ...options, body: { ...answer, claim_token }, repeatable: true };
    return this.http.send('POST', path`/v1/calls/${id}/result`, { ...request, patient: 'always' });
  }

  sample({ id, claim_token }: Claim, request: SampleRequest, options?: RequestOptions): Promise<Sample> {
    const body = { ...request, claim_token };
    return this.http.send('POST', path`/v1/calls/${id}/sample`, { ...options, ...SLOW, body });
  }

  async getState<Value = unknown>(
    claim: Claim,
    key: string,
    options?: RequestOptions,
  ): Promise<Value | undefined> {
    return (await this.#state('GET', claim, key, options).catch(unlessMissing))?.value as Value | undefined;
  }

  async setState(claim: Claim, key: string, value: unknown, options?: RequestOptions): Promise<void> {
    await this.#state('PUT', claim, key, { ...options, body: { value } });
  }

  async deleteState(claim: Claim, key: string, options?: RequestOptions): Promise<void> {
    await this.#state('DELETE', claim, key, options).catch(unlessMissing);
  }

  #state(method: Method, { id, claim_token }: Claim, key: string, request?: ApiRequest): Promise<StateValue> {
    const headers = { ...request?.headers, 'claim-token': claim_token };
    return this.http.send(method, path`/v1/calls/${id}/state/${key}`, { ...request, headers });
  }
}

export class Runners extends Resource {
  list(query?: PageQuery, options?: RequestOptions): Listing<Runner> {
    return this.http.list('/v1/runners', query, options);
  }
}
