import { randomUUID } from 'node:crypto';
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { Failure } from '../../platform/errors.ts';
import { clipAround } from '../../platform/strings.ts';
import { fetchFor, type Fetch } from './fetch.ts';
import type { Challenge, HttpAddress } from './http-address.ts';

const requestTimeoutMs = 30_000;

/** All that is kept of a sign-in. The SDK stamps the client and the tokens with their issuer. */
export interface OAuthRecord {
  client?: StoredOAuthClientInformation | undefined;
  tokens?: StoredOAuthTokens | undefined;
  /** Those that were asked for, which a step-up adds to. */
  scope?: string | undefined;
  resourceMetadataUrl?: string | undefined;
  redirectUrl: string;
}

/** One run of the SDK's OAuth client. It changes `record`, which the caller then stores. */
export class OAuthFlow {
  readonly record: OAuthRecord;
  readonly state = randomUUID();
  readonly #address: HttpAddress;
  readonly #fetch: Fetch;
  #discovery: OAuthDiscoveryState | undefined;
  #verifier = '';
  #authorizationUrl: URL | undefined;

  constructor(address: HttpAddress, record: OAuthRecord) {
    this.#address = address;
    this.record = { ...record };
    const fetch = fetchFor(address.environment);
    this.#fetch = (url, init) =>
      fetch(url, { ...init, signal: AbortSignal.timeout(requestTimeoutMs) });
  }

  async refresh({ resourceMetadataUrl }: Challenge): Promise<boolean> {
    return (await this.#run({ resourceMetadataUrl })) === 'AUTHORIZED';
  }

  /** Discovers the authorization server, registers if need be, and gives the address to open. */
  async begin(known: Challenge | undefined): Promise<URL> {
    const { scope, resourceMetadataUrl } = known ?? (await this.#provoke());
    const { record } = this;
    const chosen = this.#address.oauth.scopes?.join(' ');
    const wanted = known?.isStepUp
      ? computeScopeUnion(chosen, record.scope, record.tokens?.scope, scope)
      : (chosen ?? scope);
    await this.#run({ resourceMetadataUrl, scope: wanted, forceReauthorization: true });
    const url = this.#authorizationUrl;
    if (!url || !/^https?:$/.test(url.protocol))
      throw new Failure(
        'sign_in_failed',
        'The sign-in address is not an http or https one, so it was not opened.',
      );
    record.scope = url.searchParams.get('scope') ?? undefined;
    record.resourceMetadataUrl = resourceMetadataUrl?.href;
    return url;
  }

  /** Takes the query of the address that the browser was sent back to. */
  async finish(query: URLSearchParams): Promise<void> {
    const code = query.get('code');
    if (!code)
      throw new Failure(
        'sign_in_failed',
        `The sign-in was not completed: ${clipAround(query.get('error') ?? 'it gave no code', 0, 60)}.`,
      );
    await this.#run({ authorizationCode: code, iss: query.get('iss') ?? undefined });
  }

  /** A server names its authorization server when it refuses a request. */
  async #provoke(): Promise<Challenge> {
    const response = await this.#fetch(this.#address.url, {
      method: 'POST',
      redirect: 'manual',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    }).catch(fail);
    await response.body?.cancel();
    return extractWWWAuthenticateParams(response);
  }

  async #run(options: Omit<Parameters<typeof auth>[1], 'serverUrl'>): Promise<string> {
    const stored = this.record.resourceMetadataUrl;
    const resourceMetadataUrl =
      options.resourceMetadataUrl ?? (stored ? new URL(stored) : undefined);
    return auth(this.#provider(), {
      ...options,
      resourceMetadataUrl,
      serverUrl: this.#address.url,
      fetchFn: this.#fetch,
    }).catch(fail);
  }

  #provider(): OAuthClientProvider {
    const { record } = this;
    const { clientId, clientSecret, clientMetadataUrl } = this.#address.oauth;
    return {
      redirectUrl: record.redirectUrl,
      clientMetadataUrl,
      clientMetadata: {
        client_name: 'Deckhand',
        application_type: 'native',
        redirect_uris: [record.redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        ...(!clientSecret && { token_endpoint_auth_method: 'none' }),
      },
      state: () => this.state,
      clientInformation: (context) => {
        if (!clientId) return record.client;
        // A client's secret goes only to the issuer that it was first used with.
        const issuer = record.client?.client_id === clientId ? record.client.issuer : undefined;
        if (issuer && context && issuer !== context.issuer)
          throw new Error(
            `Its authorization server has changed from ${issuer}. Sign out first, if you expect that`,
          );
        return { client_id: clientId, client_secret: clientSecret, issuer };
      },
      saveClientInformation: (client) => void (record.client = client),
      tokens: () => record.tokens,
      saveTokens: (tokens) => void (record.tokens = tokens),
      redirectToAuthorization: (url) => void (this.#authorizationUrl = url),
      saveCodeVerifier: (verifier) => void (this.#verifier = verifier),
      codeVerifier: () => this.#verifier,
      saveDiscoveryState: (state) => void (this.#discovery = state),
      discoveryState: () => this.#discovery,
      invalidateCredentials(scope) {
        if (scope === 'client' || scope === 'all') record.client = undefined;
        if (scope === 'tokens' || scope === 'all') record.tokens = undefined;
      },
    };
  }
}

function fail({ message, cause }: Error): never {
  const detail = cause instanceof Error ? `${message}: ${cause.message}` : message;
  throw new Failure('sign_in_failed', `The sign-in failed: ${clipAround(detail, 0, 400)}`);
}
