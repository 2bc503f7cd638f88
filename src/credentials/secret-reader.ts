import { CallFailure } from '../contract/call-error.js';
import { CIPHERTEXT } from '../db/vault.js';
import { stringifyJson } from '../json/index.js';
import type { Platform } from '../tenants/platform.js';
import type { Tenant } from '../tenants/tenant.js';

const SECRET_NAME = /(?:\{\{\s*secrets\.|"secret":")([\w.-]{1,128})/g;
const CONNECTION_NAME = /"(?:provider|integration_id)":"([\w.-]{1,128})/g;

interface OpenSecret {
  value: string;
  hosts: string[] | null;
}

/** The only way to a secret's value. It remembers each value it gave out, so that all can be scrubbed. */
export class SecretReader {
  readonly revealed = new Set<string>();

  constructor(
    private readonly platform: Pick<Platform, 'db' | 'vault'>,
    private readonly tenant: Tenant,
    readonly userId: string | null,
  ) {}

  /**
   * The user's own value, or else the tenant's. `destination` is where it will be sent; a secret that is
   * limited to some hosts is never given out for `null`.
   */
  async read(name: string, destination: URL | null): Promise<string> {
    const secret =
      (this.userId === null ? null : await this.open(name, this.userId)) ?? (await this.open(name, ''));
    if (!secret) {
      throw new CallFailure('authorization', `The secret ${name} is not set.`, {
        hint: `An admin can set it with PUT /v1/secrets/${name}.`,
      });
    }
    if (secret.hosts && !secret.hosts.some((host) => destination && hostMatches(host, destination))) {
      throw new CallFailure(
        'permission',
        `The secret ${name} may not be sent to ${destination?.host ?? 'it'}.`,
        {
          hint: `An admin can change its "hosts" with PUT /v1/secrets/${name}.`,
        },
      );
    }
    return this.remember(secret.value);
  }

  /** Opens a literal secret that was encrypted into a tool's config. */
  decrypt(ciphertext: string): string {
    return this.remember(this.platform.vault.decrypt(this.tenant.id, ciphertext));
  }

  /** Adds a credential that came another way, such as an access token, to what is scrubbed. */
  remember(value: string): string {
    this.revealed.add(value);
    return value;
  }

  /** Adds every secret that a tool's config holds or refers to, for an answer that comes after its request. */
  async rememberThoseIn(config: unknown): Promise<void> {
    const text = stringifyJson(config);
    for (const [ciphertext] of text.matchAll(CIPHERTEXT)) this.decrypt(ciphertext);
    for (const [, name = ''] of text.matchAll(SECRET_NAME)) {
      for (const userId of new Set([this.userId ?? '', ''])) {
        const secret = await this.open(name, userId);
        if (secret) this.remember(secret.value);
      }
    }
    await this.rememberTokens([...text.matchAll(CONNECTION_NAME)].map(([, name = '']) => name));
  }

  private async rememberTokens(names: string[]): Promise<void> {
    if (names.length === 0) return;
    const ofProvider = { provider: { in: names }, user_id: { in: [this.userId ?? '', ''] } };
    const connections = await this.platform.db.prisma.connection.findMany({
      where: { tenant_id: this.tenant.id, OR: [ofProvider, { id: { in: names } }] },
    });
    for (const { access_token } of connections) if (access_token) this.decrypt(access_token);
  }

  private open(name: string, userId: string): Promise<OpenSecret | null> {
    const { db, vault } = this.platform;
    return this.tenant.memo(`secret ${name} ${userId}`, async () => {
      const row = await db.prisma.secret.findFirst({
        where: { tenant_id: this.tenant.id, user_id: userId, name },
      });
      return (
        row && { value: vault.decrypt(row.tenant_id, row.ciphertext), hosts: JSON.parse(row.hosts ?? 'null') }
      );
    });
  }
}

/** Matches `api.example.com`, `*.example.com`, and either with a `:port`. */
export function hostMatches(pattern: string, url: URL): boolean {
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/.exec(pattern.toLowerCase()) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  return host.startsWith('*.') ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
}
