// Checks a provider, and brings it into the form that is stored.
import type { Provider, ProviderInput } from '../../contract/connections.js';
import { type FieldError, invalidField, invalidFields } from '../../contract/problem.js';
import type { Vault } from '../../db/vault.js';
import { pointerTo } from '../../json/index.js';
import { checkHosts } from '../secrets.js';

export type ProviderDefinition = Omit<Provider, 'name' | 'redirect_uri' | 'version' | 'updated_at'>;

const MASK = '***';
const ENDPOINTS = ['issuer', 'authorization_url', 'token_url', 'revocation_url'] as const;
const OWN_PARAMETERS = new Set(
  (
    'client_id client_secret code code_challenge code_challenge_method code_verifier grant_type ' +
    'redirect_uri refresh_token response_mode response_type scope state'
  ).split(' '),
);

/** The stored secret's name, if the client secret is a reference to one. */
export function secretNameIn(clientSecret: string): string | undefined {
  return /^\$\{\{\s*secrets\.([A-Za-z_][\w.-]{0,127})\s*\}\}$/.exec(clientSecret)?.[1];
}

export function maskProvider<Definition extends Pick<ProviderInput, 'client_secret'>>(
  definition: Definition,
): Definition {
  const { client_secret: secret } = definition;
  return secret === undefined || secretNameIn(secret) ? definition : { ...definition, client_secret: MASK };
}

/** Whether the secret and the tokens of one would go to the same places under the other. */
export function hasSameOrigins(a: ProviderDefinition, b: ProviderDefinition): boolean {
  const origins = (definition: ProviderDefinition): string[] =>
    ENDPOINTS.flatMap((field) => (definition[field] ? new URL(definition[field]).origin : []));
  return origins(b).every((origin) => origins(a).includes(origin));
}

export function checkProvider(input: ProviderInput): ProviderDefinition {
  const { name: _name, redirect_uri: _uri, version: _version, updated_at: _updated, ...fields } = input;
  const definition = { ...fields, grant: fields.grant ?? 'authorization_code' };
  const errors: FieldError[] = [];
  const fault = (pointer: string, detail: string): void => void errors.push({ pointer, detail });
  for (const field of ENDPOINTS) {
    if (!isPlainUrl(definition[field]))
      fault(`/${field}`, 'Write an absolute http or https URL, with no user name and no "#".');
  }
  const forUsers = definition.grant === 'authorization_code';
  if (definition.token_url === undefined && definition.issuer === undefined)
    fault('/token_url', 'Give "token_url", or an "issuer" at which to discover it.');
  if (forUsers && definition.token_url !== undefined && definition.authorization_url === undefined)
    fault('/authorization_url', 'Users need a page on which to consent.');
  if (!forUsers && definition.client_secret === undefined)
    fault('/client_secret', 'The grant client_credentials needs a client secret.');
  for (const field of ['authorization_params', 'token_params'] as const) {
    for (const name of Object.keys(definition[field] ?? {})) {
      if (OWN_PARAMETERS.has(name)) fault(pointerTo(`/${field}`, name), `Toolbooth sets ${name} itself.`);
    }
  }
  if (errors.length > 0) throw invalidFields(errors);
  checkHosts(definition.hosts);
  return definition;
}

/** An unchanged secret stays the same text, so that it makes no new version. */
export function sealClientSecret(
  vault: Vault,
  tenantId: string,
  definition: ProviderDefinition,
  previous: ProviderDefinition | undefined,
): string | undefined {
  const { client_secret: secret } = definition;
  if (secret === undefined || secretNameIn(secret)) return secret;
  if (secret.includes('{{'))
    throw invalidField('/client_secret', 'To use a stored secret, write ${{secrets.NAME}} and nothing else.');
  const kept = previous?.client_secret && !secretNameIn(previous.client_secret) && previous.client_secret;
  if (secret !== MASK)
    return kept && vault.decrypt(tenantId, kept) === secret ? kept : vault.encrypt(tenantId, secret);
  if (kept && hasSameOrigins(previous, definition)) return kept;
  throw invalidField('/client_secret', 'No secret is stored for these endpoints. Send the secret itself.');
}

function isPlainUrl(url: string | undefined): boolean {
  return url === undefined || (/^https?:\/\/[^\s/@#\\]+(\/[^\s#\\]*)?$/i.test(url) && URL.canParse(url));
}
