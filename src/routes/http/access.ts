import type { FastifyRequest } from 'fastify';
import type { Caller } from '../../access/caller.js';
import { checkMayUse } from '../../access/rights.js';
import { callerOfCookie } from '../../access/sign-ins.js';
import { Problem } from '../../contract/problem.js';
import { sameSecret } from '../../runtime/digest.js';
import type { Services } from '../services.js';
import { checkFromConsole, cookieOf } from './cookie.js';
import type { Route } from './route.js';

export interface Sender {
  /** Absent on a public or an operator's route. */
  caller?: Caller;
  /** Whose share of the memory and the event loop it draws on. Strangers have one between them, and the operator another. */
  payer: string;
}

/** Runs before the body is read. */
export async function admitRequest(
  services: Services,
  route: Route,
  request: FastifyRequest,
): Promise<Sender> {
  const signer = route.checkSignature?.(services, request.params as Record<string, string>);
  if (route.roles.includes('public')) return { payer: signer?.tenantId ?? 'public' };
  const bearer = /^Bearer +(\S+) *$/i.exec(request.headers.authorization ?? '')?.[1];
  if (bearer === undefined)
    return admitCaller(services, route, request, await signedInCaller(services, request));
  const isOperator = (): boolean => sameSecret(bearer, services.operatorToken);
  if (route.roles.includes('operator') && isOperator()) return { payer: 'operator' };

  const caller = await services.authenticator
    .authenticate(bearer, { fromCache: route.admits })
    .catch((error) => {
      if (!isOperator()) throw error;
      throw new Problem('forbidden', "The operator's token only manages tenants. Use a key of the tenant.");
    });
  return admitCaller(services, route, request, caller);
}

function signedInCaller({ platform, authenticator }: Services, request: FastifyRequest): Promise<Caller> {
  const cookie = cookieOf(request, platform.publicUrl);
  if (!cookie) throw new Problem('unauthenticated', 'Send the header "Authorization: Bearer <key>".');
  checkFromConsole(request, platform.publicUrl);
  return callerOfCookie(platform.db, authenticator, cookie);
}

async function admitCaller(
  services: Services,
  route: Route,
  request: FastifyRequest,
  caller: Caller,
): Promise<Sender> {
  checkMayUse(caller, route, { changes: asksForChange(route, request) });
  try {
    await services.limitRequestRate(caller.tenant);
    return { caller, payer: caller.tenant.id };
  } catch (error) {
    // A caller from the cache may be held to a rate that has since been raised.
    const current = route.admits ? await caller.refresh() : caller;
    if (current.tenant.limits.requests_per_second === caller.tenant.limits.requests_per_second) throw error;
    return admitCaller(services, route, request, current);
  }
}

function asksForChange(route: Route, { method, query }: FastifyRequest): boolean {
  const isDryRun = route.query?.properties.dry_run && (query as { dry_run?: string }).dry_run === 'true';
  return method !== 'GET' && method !== 'HEAD' && !isDryRun;
}
