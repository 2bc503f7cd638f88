// Speaks OAuth 2 to one provider, through the guarded client.
import type * as OAuth from 'openid-client';
import { basicCredentials } from '../../access/basic-credentials.js';
import { CallFailure } from '../../contract/call-error.js';
import { EgressError } from '../../egress/egress.js';
import { isJsonObject, type JsonValue, stringifyJson, tryParseJson } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';
import type { Tenant } from '../../tenants/tenant.js';
import { SecretReader } from '../secret-reader.js';
import { redirectUri, secretNameIn } from './definition.js';
import { PROVIDER_REPLY_BYTES, PROVIDER_TIMEOUT_MS } from './discovery.js';
import type { StoredProvider } from './providers.js';
import { tidyGrant } from './tokens.js';

/** The standard's code for a grant that is gone, and those of GitHub, Slack and OpenID Connect. */
const GRANT_IS_GONE = new Set([
  'invalid_grant',
  'bad_refresh_token',
  'invalid_refresh_token',
  'token_revoked',
  'token_expired',
  'account_inactive',
  'consent_required',
  'interaction_required',
  'login_required',
]);
/** With a 403, as Auth0 and Atlassian send them. With a 400 or a 401 they can mean a wrong secret, which an admin can mend. */
const GONE_IF_FORBIDDEN = new Set(['unauthorized_client', 'access_denied']);

type Library = typeof OAuth;
type Endpoint = 'authorization_endpoint' | 'token_endpoint' | 'revocation_endpoint';

/** Its message holds nothing of the provider's but an error code, so it is safe to show. */
export class ProviderError extends Error {
  override readonly name = 'ProviderError';

  constructor(
    /**
     * `revoked`: the user's grant is gone. `forgotten`: so is the client that Toolbooth registered.
     * `unavailable`: worth another try. `refused`: anything else.
     */
    readonly kind: 'revoked' | 'forgotten' | 'unavailable' | 'refused',
    message: string,
  ) {
    super(message);
  }
}

export class ProviderClient {
  constructor(
    private readonly platform: Platform,
    private readonly tenant: Tenant,
    readonly provider: StoredProvider,
  ) {}

  startConsent(): Promise<{ url: string; state: string; verifier: string }> {
    return this.at('authorization_endpoint', async (oauth, config) => {
      const [state, verifier] = [oauth.randomState(), oauth.randomPKCECodeVerifier()];
      const { href } = oauth.buildAuthorizationUrl(config, {
        ...this.provider.authorization_params,
        ...this.scope(),
        redirect_uri: this.redirectUri(),
        state,
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      });
      return { url: href, state, verifier };
    });
  }

  /** Refuses a user's return that another issuer answered (RFC 9207). */
  checkIssuer(iss: string | null): Promise<void> {
    const { issuer, token_url } = this.provider;
    if (issuer === undefined || token_url !== undefined) return Promise.resolve();
    return this.at('authorization_endpoint', async (_oauth, config) => {
      const server = config.serverMetadata();
      if (iss === null ? server.authorization_response_iss_parameter_supported : iss !== server.issuer)
        throw this.fault('refused', 'is not the issuer that this answer names');
    });
  }

  exchange(code: string, verifier: string): Promise<OAuth.TokenEndpointResponse> {
    return this.grant('authorization_code', {
      code,
      code_verifier: verifier,
      redirect_uri: this.redirectUri(),
    });
  }

  refresh(token: string): Promise<OAuth.TokenEndpointResponse> {
    return this.grant('refresh_token', { refresh_token: token });
  }

  clientToken(): Promise<OAuth.TokenEndpointResponse> {
    return this.grant('client_credentials', this.scope());
  }

  revoke(token: string, kind: 'access_token' | 'refresh_token'): Promise<void> {
    return this.at('revocation_endpoint', (oauth, config) =>
      oauth.tokenRevocation(config, token, { token_type_hint: kind }),
    );
  }

  private grant(type: string, parameters: Record<string, string>): Promise<OAuth.TokenEndpointResponse> {
    return this.at('token_endpoint', (oauth, config) =>
      oauth.genericGrantRequest(config, type, { ...this.provider.token_params, ...parameters }),
    );
  }

  private scope(): Record<string, string> {
    const { scopes, scope_parameter = 'scope', scope_separator = ' ' } = this.provider;
    return scopes?.length ? { [scope_parameter]: scopes.join(scope_separator) } : {};
  }

  private redirectUri(): string {
    return redirectUri(this.platform, this.tenant.id, this.provider.name);
  }

  private async at<Value>(
    endpoint: Endpoint,
    ask: (oauth: Library, config: OAuth.Configuration) => Promise<Value>,
  ): Promise<Value> {
    const oauth = await import('openid-client');
    try {
      const server = await this.metadata(oauth);
      const url = server[endpoint];
      if (!url || !URL.canParse(url)) throw this.fault('refused', `has no ${endpoint.replace('_', ' ')}`);
      const auth =
        endpoint === 'authorization_endpoint'
          ? oauth.None()
          : await this.clientAuth(oauth, server, new URL(url));
      const config = new oauth.Configuration(server, this.provider.client_id, undefined, auth);
      config[oauth.customFetch] = this.send;
      oauth.allowInsecureRequests(config);
      return await ask(oauth, config);
    } catch (error) {
      // The library wraps whatever its fetch throws.
      const cause = error instanceof oauth.ClientError ? error.cause : error;
      if (cause instanceof ProviderError || cause instanceof CallFailure) throw cause;
      if (error instanceof oauth.ClientError && error.code === 'OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED')
        throw this.fault('refused', 'has metadata that names another issuer');
      if (error instanceof oauth.ClientError || error instanceof TypeError)
        throw this.fault('refused', 'does not answer as OAuth 2 describes');
      throw error;
    }
  }

  private async metadata(oauth: Library): Promise<OAuth.ServerMetadata> {
    const { name, version, issuer, client_id, authorization_url, token_url, revocation_url } = this.provider;
    const discover = async (at: string, algorithm: 'oidc' | 'oauth2'): Promise<OAuth.ServerMetadata> => {
      const options = { algorithm, execute: [oauth.allowInsecureRequests], [oauth.customFetch]: this.send };
      return (await oauth.discovery(new URL(at), client_id, undefined, undefined, options)).serverMetadata();
    };
    const { discovered } = this.provider;
    const found: Partial<OAuth.ServerMetadata> =
      issuer === undefined || token_url !== undefined || discovered
        ? { ...discovered }
        : await this.tenant.memo(`endpoints ${name} ${version}`, () =>
            discover(issuer, 'oidc').catch((error) =>
              discover(issuer, 'oauth2').catch(() => Promise.reject(error)),
            ),
          );
    return {
      issuer: found.issuer ?? issuer ?? name,
      token_endpoint_auth_methods_supported: found.token_endpoint_auth_methods_supported,
      authorization_response_iss_parameter_supported: found.authorization_response_iss_parameter_supported,
      authorization_endpoint: authorization_url ?? found.authorization_endpoint,
      token_endpoint: token_url ?? found.token_endpoint,
      revocation_endpoint: revocation_url ?? found.revocation_endpoint,
    };
  }

  private async clientAuth(
    oauth: Library,
    server: OAuth.ServerMetadata,
    destination: URL,
  ): Promise<OAuth.ClientAuth> {
    const { client_id, client_secret: stored, client_auth: method } = this.provider;
    if (stored === undefined) return oauth.None();
    const secrets = new SecretReader(this.platform, this.tenant, null);
    const name = secretNameIn(stored);
    const secret = name ? (await secrets.read(name, destination)).trim() : secrets.decrypt(stored);
    const supported = server.token_endpoint_auth_methods_supported ?? [];
    const takesOnlyPost =
      supported.includes('client_secret_post') && !supported.includes('client_secret_basic');
    if (method ? method === 'post' : takesOnlyPost) return oauth.ClientSecretPost(secret);
    return (_server, _client, _form, headers) =>
      headers.set('authorization', basicCredentials(client_id, secret));
  }

  private readonly send: OAuth.CustomFetch = async (url, { method, headers, body }) => {
    const form = body instanceof URLSearchParams ? body : undefined;
    const isJson = this.provider.token_format === 'json' && form?.has('grant_type');
    const {
      status,
      headers: about,
      body: bytes,
    } = await this.platform.egress
      .request({
        url: new URL(url),
        method,
        headers: isJson ? { ...headers, 'content-type': 'application/json' } : headers,
        body: isJson ? JSON.stringify(Object.fromEntries(form ?? [])) : form?.toString(),
        timeoutMs: PROVIDER_TIMEOUT_MS,
        maxBytes: PROVIDER_REPLY_BYTES,
        tenantAllow: this.tenant.limits.egress_allow,
      })
      .catch((error: unknown) => {
        if (!(error instanceof EgressError)) throw error;
        const passing = error.reason === 'connection' || error.reason === 'timeout';
        throw this.fault(
          passing ? 'unavailable' : 'refused',
          `cannot be reached: ${error.message.replace(/\.$/, '')}`,
        );
      });
    if (status >= 500 || status === 429 || status === 408)
      throw this.fault('unavailable', `answered ${status}`);
    const text = bytes.toString().trim();
    // A few providers answer with a form, whatever they are asked for.
    const isForm = /x-www-form-urlencoded/i.test(about['content-type'] ?? '');
    const answer = isForm ? Object.fromEntries(new URLSearchParams(text)) : tryParseJson(text);
    const { error, ...fields } = isJsonObject(answer) ? answer : {};
    // Some providers refuse with a 200.
    if (status >= 300 || error) throw this.refusal(status, error);
    const tidied = form?.has('grant_type') ? tidyGrant(fields) : fields;
    return new Response(stringifyJson(tidied), { headers: { 'content-type': 'application/json' } });
  };

  private refusal(status: number, error: JsonValue | undefined): ProviderError {
    const code = errorCode(error);
    if (code === 'temporarily_unavailable' || code === 'server_error')
      return this.fault('unavailable', `answered ${code}`);
    if (code === 'invalid_client' && this.provider.registered?.method === 'dynamic')
      return this.fault('forgotten', 'no longer knows the client that Toolbooth registered');
    const revoked = GRANT_IS_GONE.has(code ?? '') || (status === 403 && GONE_IF_FORBIDDEN.has(code ?? ''));
    return this.fault(revoked ? 'revoked' : 'refused', `answered ${code ?? status}`);
  }

  private fault(kind: ProviderError['kind'], what: string): ProviderError {
    return new ProviderError(kind, `The provider ${this.provider.name} ${what}.`);
  }
}

/** An OAuth error code, if that is all the value holds. */
export function errorCode(value: unknown): string | undefined {
  return typeof value === 'string' && /^[a-z]{1,20}(_[a-z]{1,20}){1,4}$/.test(value) ? value : undefined;
}
