import { Failure } from '../../platform/errors.ts';

export interface OAuthSettings {
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  clientMetadataUrl?: string | undefined;
  scopes?: string[] | undefined;
  callbackPort?: number | undefined;
}

/** A remote server, with its variables and secrets filled in. */
export interface HttpAddress {
  url: URL;
  isSse: boolean;
  headers: Record<string, string>;
  oauth: OAuthSettings;
  /** For its proxy and certificates. */
  environment: Record<string, string | undefined>;
}

/** What a server's refusal says about signing in. */
export interface Challenge {
  scope?: string | undefined;
  resourceMetadataUrl?: URL | undefined;
  /** The token is good, but lacks a scope. */
  isStepUp?: boolean;
}

export interface Tokens {
  current(): Promise<string | undefined>;
  /** Another access token than the one that was refused, if one can be had without the user. */
  renew(refused: string | undefined, challenge: Challenge): Promise<string | undefined>;
}

export class SignInNeeded extends Failure {
  readonly challenge: Challenge;

  constructor(challenge: Challenge) {
    super(
      'sign_in_required',
      challenge.isStepUp
        ? 'It needs a new sign-in, with more permissions (HTTP 403).'
        : 'It needs a sign-in, or a valid token (HTTP 401).',
    );
    this.challenge = challenge;
  }
}
