import * as client from 'openid-client';
import { messageOf, SignalboxError } from '../../workflow/errors.ts';
import { name } from '../../workflow/format/fields.ts';
import { valueAt } from '../../workflow/json.ts';
import type { OidcSettings } from '../settings.ts';
import { userName, type Visitor } from './users.ts';

/** What the browser keeps, sealed, while it is at the provider. */
export interface Flow {
  state: string;
  nonce: string;
  verifier: string;
}

const causeOf = (error: unknown): string =>
  [messageOf(error), (error as { error_description?: string }).error_description].filter(Boolean).join(': ');

/** Providers disagree on how Basic encodes a secret, but it is the default of one that names no method. */
function authenticationBy(secret: string): client.ClientAuth {
  return (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    (takesPost ? client.ClientSecretPost : client.ClientSecretBasic)(secret)(server, ...request);
  };
}

/** The authorization code flow, with PKCE. */
export class OidcClient {
  private constructor(
    private readonly settings: OidcSettings,
    private readonly provider: client.Configuration,
  ) {}

  static async discover(settings: OidcSettings, secret: string | undefined): Promise<OidcClient> {
    const issuer = new URL(settings.issuer);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the settings allow http only on loopback
    const execute = issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [];
    const authentication = secret === undefined ? client.None() : authenticationBy(secret);
    try {
      return new OidcClient(
        settings,
        await client.discovery(issuer, settings.clientId, undefined, authentication, { execute }),
      );
    } catch (cause) {
      throw new SignalboxError('unavailable', `Cannot reach the OIDC provider: ${causeOf(cause)}`, { cause });
    }
  }

  async begin(redirectUri: string): Promise<{ url: URL; flow: Flow }> {
    const flow = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const url = client.buildAuthorizationUrl(this.provider, {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: 'S256',
    });
    return { url, flow };
  }

  async finish(returnedTo: URL, flow: Flow): Promise<Visitor> {
    const { userClaim, groupsClaim } = this.settings;
    const claims = await this.claims(returnedTo, flow).catch((cause: unknown) => {
      throw new SignalboxError('unauthenticated', `The sign-in failed: ${causeOf(cause)}`, { cause });
    });
    // A claim's name may itself hold dots, as a URL does.
    const claim = (key: string): unknown => valueAt(claims, [key]) ?? valueAt(claims, key.split('.'));
    const user = userName.safeParse(claim(userClaim)).data;
    if (user === undefined) {
      throw new SignalboxError(
        'unauthenticated',
        `The provider gave no usable name in the claim "${userClaim}"`,
      );
    }
    // Roles are given to names, so nobody may take an address that is not theirs.
    if (userClaim === 'email' && claims.email_verified !== true) {
      throw new SignalboxError('unauthenticated', 'The provider has not verified this email address');
    }
    const groups = [claim(groupsClaim)].flat().flatMap((group) => name.safeParse(group).data ?? []);
    return {
      subject: JSON.stringify([claims.iss, claims.sub]),
      name: user,
      title: name.safeParse(claims.name).data,
      email: name.safeParse(claims.email).data,
      groups: groups.sort(),
    };
  }

  /** Providers differ in what they put in the ID token, and what they give only when asked. */
  private async claims(returnedTo: URL, flow: Flow): Promise<client.IDToken> {
    const { provider } = this;
    const tokens = await client.authorizationCodeGrant(provider, returnedTo, {
      pkceCodeVerifier: flow.verifier,
      expectedState: flow.state,
      expectedNonce: flow.nonce,
    });
    const claims = tokens.claims()!;
    if (provider.serverMetadata().userinfo_endpoint === undefined) return claims;
    const info = await client.fetchUserInfo(provider, tokens.access_token, claims.sub);
    // That one address is verified says nothing of another, so the two claims come from one place.
    const mail = [claims, info].find((one) => one.email !== undefined && one.email_verified !== undefined);
    return {
      ...info,
      ...claims,
      email: mail?.email ?? claims.email ?? info.email,
      email_verified: mail?.email_verified,
    };
  }
}
