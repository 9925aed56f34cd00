import { hash } from 'node:crypto';
import type { Challenge, HttpAddress, Tokens } from '../../../mcp/client/http-address.ts';
import type { OAuthFlow, OAuthRecord } from '../../../mcp/client/oauth.ts';
import { Failure, toFailure } from '../../../platform/errors.ts';
import { listenForCallback } from './callback-listener.ts';
import type { CredentialName, CredentialStore } from './credential-store.ts';
import { scopeOfProject, serverKey, type ServerName } from './server-name.ts';

const signInTimeoutMs = 10 * 60_000;

/** It is good only for the address that it was made for. */
type StoredSignIn = OAuthRecord & { addressHash: string };

export interface OpenSignIn {
  url: string;
  done: Promise<void>;
  /** Takes the query of the address that the browser was sent back to. */
  complete(query: URLSearchParams): Promise<void>;
  cancel(): void;
}

/** Each server's OAuth tokens, shared by all of its project's clients. */
export class SignIns {
  readonly #store: CredentialStore;
  readonly #refreshing = new Map<string, Promise<string | undefined>>();
  readonly #open = new Map<string, OpenSignIn>();

  constructor(store: CredentialStore) {
    this.#store = store;
  }

  isSignedIn(server: ServerName): boolean {
    return this.#store.find(nameOf(server)) !== undefined;
  }

  tokensFor(server: ServerName, address: HttpAddress): Tokens {
    const key = serverKey(server);
    return {
      current: async () => (await this.#read(server, address))?.tokens?.access_token,
      // A refresh token may be good for only one use, so calls that fail together share one refresh.
      renew: (refused, challenge) => {
        const renewal =
          this.#refreshing.get(key) ??
          this.#renew(server, address, refused, challenge).finally(() =>
            this.#refreshing.delete(key),
          );
        this.#refreshing.set(key, renewal);
        return renewal;
      },
    };
  }

  /** Replaces one that is open for the same server. */
  async begin(
    server: ServerName,
    address: HttpAddress,
    challenge: Challenge | undefined,
  ): Promise<OpenSignIn> {
    const key = serverKey(server);
    this.#open.get(key)?.cancel();
    const stored = await this.#read(server, address);
    const { callbackPort } = address.oauth;
    const ports = callbackPort
      ? [callbackPort]
      : [Number(stored ? new URL(stored.redirectUrl).port : 0), 0];
    const { redirectUrl, close } = await listenForCallback(ports, async (query) =>
      this.openFor(server).complete(query),
    );
    // A registration names its port.
    const keepsClient = address.oauth.clientId !== undefined || stored?.redirectUrl === redirectUrl;
    const flow = await flowFor(address, {
      ...stored,
      redirectUrl,
      client: keepsClient ? stored?.client : undefined,
    });
    const url = await flow.begin(challenge).catch((error: unknown) => {
      close();
      throw error;
    });

    const { promise: done, resolve, reject } = Promise.withResolvers<void>();
    const limit = setTimeout(
      () => reject(new Failure('timeout', 'The sign-in was not completed in 10 minutes.')),
      signInTimeoutMs,
    ).unref();
    const end = (): void => {
      clearTimeout(limit);
      close();
      if (this.#open.get(key) === signIn) this.#open.delete(key);
    };
    done.then(end, end);
    let finishing: Promise<void> | undefined;
    const signIn: OpenSignIn = {
      url: url.href,
      done,
      cancel: () =>
        reject(new Failure('cancelled', 'The sign-in was cancelled, or another was begun.')),
      complete: async (query) => {
        // Any page can send the browser here, and must not be able to end the sign-in.
        if (query.get('state') !== flow.state)
          throw new Failure('invalid_arguments', 'That address does not belong to this sign-in.');
        finishing ??= flow
          .finish(query)
          .then(() => this.#save(server, address, flow.record))
          .then(resolve, reject);
        return done;
      },
    };
    this.#open.set(key, signIn);
    return signIn;
  }

  openFor(server: ServerName): OpenSignIn {
    const signIn = this.#open.get(serverKey(server));
    if (signIn) return signIn;
    throw new Failure('not_found', `No sign-in to "${server.name}" is open.`);
  }

  async forget(server: ServerName): Promise<void> {
    this.#open.get(serverKey(server))?.cancel();
    await this.#refreshing.get(serverKey(server));
    const credential = this.#store.find(nameOf(server));
    if (credential) await this.#store.remove(credential);
  }

  async close(): Promise<void> {
    for (const signIn of this.#open.values()) signIn.cancel();
    await Promise.allSettled(this.#refreshing.values());
  }

  async #renew(
    server: ServerName,
    address: HttpAddress,
    refused: string | undefined,
    challenge: Challenge,
  ): Promise<string | undefined> {
    const stored = await this.#read(server, address);
    if (stored?.tokens?.access_token !== refused || !stored?.tokens?.refresh_token)
      return stored?.tokens?.access_token === refused ? undefined : stored?.tokens?.access_token;
    const flow = await flowFor(address, stored);
    const isRenewed = await flow
      .refresh(challenge)
      .catch((error: unknown) => console.error(this.#store.redact(toFailure(error).message)));
    if (flow.record.tokens !== stored.tokens) await this.#save(server, address, flow.record);
    return isRenewed ? flow.record.tokens?.access_token : undefined;
  }

  async #read(server: ServerName, address: HttpAddress): Promise<OAuthRecord | undefined> {
    const credential = this.#store.find(nameOf(server));
    const stored = JSON.parse(
      (credential && (await this.#store.read(credential))) ?? 'null',
    ) as StoredSignIn | null;
    this.#store.hide(
      stored?.tokens?.access_token,
      stored?.tokens?.refresh_token,
      stored?.client?.client_secret,
    );
    return stored?.addressHash === hash('sha256', address.url.href) ? stored : undefined;
  }

  #save(server: ServerName, { url }: HttpAddress, record: OAuthRecord): Promise<void> {
    const stored: StoredSignIn = { ...record, addressHash: hash('sha256', url.href) };
    return this.#store.write(nameOf(server), JSON.stringify(stored));
  }
}

function nameOf({ project, name }: ServerName): CredentialName {
  return { kind: 'sign-in', scope: scopeOfProject(project), name };
}

async function flowFor(address: HttpAddress, record: OAuthRecord): Promise<OAuthFlow> {
  return new (await import('../../../mcp/client/oauth.ts')).OAuthFlow(address, record);
}
