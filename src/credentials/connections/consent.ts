// The authorization code flow: sending a user to the provider, and taking them back.

import { Problem } from '../../contract/problem.js';
import type { Database, Rows } from '../../db/database.js';
import { sha256 } from '../../runtime/digest.js';
import { newId } from '../../runtime/ids.js';
import { hasPassed, secondsFromNow } from '../../runtime/time.js';
import { recordEvents, SYSTEM } from '../../tenants/events.js';
import type { Platform } from '../../tenants/platform.js';
import type { Tenant } from '../../tenants/tenant.js';
import { confirmationOf, type Invitation } from './connect-link.js';
import { errorCode, ProviderClient, ProviderError } from './provider-client.js';
import { noteForgotten, providerOf, type StoredProvider, withLiveClient } from './providers.js';
import { tokenColumns } from './tokens.js';

const CONSENT_SECONDS = 15 * 60;

type OpenConsent = Rows.Consent & { connection: Rows.Connection & { of: Rows.Provider } };

export type Holder = Pick<Rows.Connection, 'tenant_id' | 'provider' | 'user_id'>;

/** A user has one connection to each provider. It is made on first use. */
export function connectionOf(db: Database, holder: Holder, actor: string): Promise<Rows.Connection> {
  return db.prisma.$transaction(async (tx) => {
    const id = newId('conn');
    const { count } = await tx.connection.createMany({
      data: { ...holder, id, scopes: [] },
      skipDuplicates: true,
    });
    const event = { type: 'connection.created', id, data: { provider: holder.provider, status: 'pending' } };
    if (count > 0) await recordEvents(tx, holder.tenant_id, actor, [event]);
    return tx.connection.findFirstOrThrow({ where: holder });
  });
}

/** Gives the URL to send the user to. Tokens that the connection has stay in use until new ones come. */
export async function startConsent(
  platform: Platform,
  tenant: Tenant,
  provider: StoredProvider,
  connection: Rows.Connection,
): Promise<string> {
  const live = await withLiveClient(platform, tenant, provider);
  const { url, state, verifier } = await new ProviderClient(platform, tenant, live)
    .startConsent()
    .catch(asProblem);
  await platform.db.prisma.consent.create({
    data: {
      tenant_id: tenant.id,
      connection_id: connection.id,
      state_hash: sha256(state),
      verifier: platform.vault.encrypt(tenant.id, verifier),
      expires_at: secondsFromNow(CONSENT_SECONDS),
    },
  });
  return url;
}

export async function acceptInvitation(
  platform: Platform,
  tenant: Tenant,
  invited: Invitation,
): Promise<string> {
  const { connection: connections } = platform.db.prisma;
  const connection = await connections.findFirst({ where: invited, include: { of: true } });
  const provider = connection && providerOf(connection.of);
  if (!connection || provider?.grant !== 'authorization_code') throw staleLink();
  const url = await startConsent(platform, tenant, provider, connection);
  // Discovery may have taken long enough for the user to connect.
  if ((await connections.count({ where: invited })) === 0) throw staleLink();
  return url;
}

/**
 * `answer` is the query with which the provider sent the user back. If the tenant's backend must first say who the user
 * is, it gives the URL to send them on to.
 */
export async function finishConsent(
  platform: Platform,
  tenant: Tenant,
  providerName: string,
  answer: URLSearchParams,
): Promise<string | undefined> {
  const [state, code] = [answer.get('state') ?? '', answer.get('code')];
  const { connection } = await findConsent(platform, tenant, state);
  if (connection.provider !== providerName) throw staleLink();
  const provider = providerOf(connection.of);
  if (!code) {
    await takeConsent(platform, tenant, state);
    const reason = errorCode(answer.get('error')) ?? 'no code came back';
    throw new Problem('forbidden', `${provider.name} was not connected: ${reason}.`);
  }
  await new ProviderClient(platform, tenant, provider).checkIssuer(answer.get('iss')).catch(asProblem);
  // The tenant's own account has no user to confirm, and only an admin gets its link.
  if (provider.confirm_url === undefined || connection.user_id === '') {
    await redeem(platform, tenant, await takeConsent(platform, tenant, state), code, SYSTEM);
    return undefined;
  }
  const next = new URL(provider.confirm_url);
  next.searchParams.set('confirmation', confirmationOf(platform, tenant.id, { state, code }));
  return next.href;
}

async function findConsent({ db }: Platform, tenant: Tenant, state: string): Promise<OpenConsent> {
  const consent = await db.prisma.consent.findFirst({
    where: { tenant_id: tenant.id, state_hash: sha256(state) },
    include: { connection: { include: { of: true } } },
  });
  if (!consent || hasPassed(consent.expires_at)) throw staleLink();
  return consent;
}

/** Whoever removes the row has it, so a state works once. */
export async function takeConsent(platform: Platform, tenant: Tenant, state: string): Promise<OpenConsent> {
  const consent = await findConsent(platform, tenant, state);
  const where = { tenant_id: tenant.id, state_hash: consent.state_hash };
  if ((await platform.db.prisma.consent.deleteMany({ where })).count !== 1) throw staleLink();
  return consent;
}

/** Exchanges the code, and makes the connection active. */
export async function redeem(
  platform: Platform,
  tenant: Tenant,
  { connection, verifier }: OpenConsent,
  code: string,
  actor: string,
): Promise<void> {
  const { db, vault } = platform;
  const provider = providerOf(connection.of);
  const granted = await new ProviderClient(platform, tenant, provider)
    .exchange(code, vault.decrypt(tenant.id, verifier))
    .catch(async (error: unknown) => {
      if (error instanceof ProviderError && error.kind === 'forgotten')
        await noteForgotten(db, tenant.id, provider);
      return asProblem(error);
    });
  const { id } = connection;
  const account = typeof granted.account === 'string' ? granted.account : null;
  const where = { tenant_id: tenant.id, id };
  await db.prisma.$transaction(async (tx) => {
    // Some providers give a refresh token only with an account's first consent. So the old one stays, unless it is
    // known to be another account's.
    if (account !== null)
      await tx.connection.updateMany({
        where: { ...where, account: { not: account } },
        data: { refresh_token: null },
      });
    const { count } = await tx.connection.updateMany({
      where: { ...where, of: { version: provider.version } },
      data: {
        account,
        consented_at: new Date(),
        scopes: provider.scopes ?? [],
        ...tokenColumns(vault, tenant.id, granted),
      },
    });
    if (count === 0) throw staleLink();
    await tx.consent.deleteMany({ where: { tenant_id: tenant.id, connection_id: id } });
    const data = { provider: provider.name, status: 'active' };
    await recordEvents(tx, tenant.id, actor, [{ type: 'connection.updated', id, data }]);
  });
}

export function staleLink(): Problem {
  return new Problem('not_found', 'This link has expired or has been used. Ask for a new one.');
}

export function asProblem(error: unknown): never {
  throw error instanceof ProviderError ? new Problem('upstream_failed', error.message) : error;
}
