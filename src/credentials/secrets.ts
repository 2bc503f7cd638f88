import { invalidField } from '../contract/problem.js';
import type { Secret, SecretInput } from '../contract/secrets.js';
import type { Rows } from '../db/database.js';
import { fromColumn, toColumn } from '../json/index.js';
import type { Author, Stored } from '../tenants/change-config.js';
import { NamedTable, type Write } from '../tenants/named-table.js';
import type { Platform } from '../tenants/platform.js';

/** A row's `user_id` is empty for the tenant's own value. */
export const secrets = new NamedTable<Rows.Secret, Secret>({
  kind: 'secret',
  table: 'secrets',
  model: (client) => client.secret,
  show: showSecret,
  eventData: ({ user_id }) => ({ per_user: user_id !== '' }),
});

const HOST = /^(\[[0-9a-f:.]+\]|(\*\.)?[a-z0-9_]([a-z0-9_.-]*[a-z0-9_])?)(:\d{1,5})?$/i;

export function checkHosts(hosts: string[] | undefined): void {
  const wrong = hosts?.findIndex((host) => !HOST.test(host)) ?? -1;
  if (wrong >= 0) {
    throw invalidField(
      `/hosts/${wrong}`,
      'Expected a host such as api.example.com or *.example.com:8443, not a URL.',
    );
  }
}

export function putSecret(
  platform: Platform,
  author: Author,
  write: Write<SecretInput>,
): Promise<Stored<Secret>> {
  const { value, hosts } = write.input;
  checkHosts(hosts);
  return secrets.put(platform, author, write, {
    columns: () => ({ ciphertext: platform.vault.encrypt(author.tenant.id, value), hosts: toColumn(hosts) }),
  });
}

function showSecret(row: Rows.Secret): Secret {
  return {
    name: row.name,
    user_id: row.user_id || null,
    hosts: fromColumn<string[]>(row.hosts) ?? null,
    version: row.version,
    created_at: row.created_at.toISOString(),
    updated_at: row.updated_at.toISOString(),
  };
}
