import { constantCase } from 'change-case';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { readDuration } from '../workflow/duration.ts';
import { apiVersion, credential, duration, httpUrl, keyword, name } from '../workflow/format/fields.ts';
import { valueFromText } from '../workflow/inputs.ts';
import { mapValues } from '../workflow/json.ts';
import { InvalidError, parseWith } from '../workflow/problems.ts';
import { isHostEntry, isLoopback } from './addresses.ts';

export const atLeast = (least: string): typeof duration =>
  duration.refine(
    (text) => (readDuration(text) ?? Infinity) >= readDuration(least)!,
    `must be at least ${least}`,
  );

const oidcSchema = z.strictObject({
  issuer: httpUrl.refine(
    (url) => !URL.canParse(url) || /^https:/i.test(url) || isLoopback(url),
    'must use https',
  ),
  clientId: name,
  clientSecret: credential.optional(),
  scopes: z.array(name).default(['openid', 'profile', 'email']),
  userClaim: name.describe(
    "Gives the account's name at its first sign-in. Roles go by name, so people must not be able to choose it",
  ),
  groupsClaim: name.default('groups'),
  adminGroups: z.array(name).default([]).describe('Their members are administrators'),
});
export type OidcSettings = z.output<typeof oidcSchema>;

/** How the web UI shows a setting. It is kept apart from `meta`, which would put it into every JSON Schema. */
export const shownAs = z.registry<{ title: string; category: string; needsRestart?: boolean }>();

export const settingsSchema = z.strictObject({
  retention: atLeast('1s')
    .describe('How long finished runs are kept, with their logs and files')
    .register(shownAs, { title: 'Retention', category: 'Workflows' }),
  recoveryStaleAfter: atLeast('100ms')
    .describe('How long a process may be silent before others take over its steps')
    .register(shownAs, { title: 'Recovery: stale after', category: 'Workflows' }),
  recoveryMaxAge: duration
    .describe("A dead process's run that is older fails instead of going on")
    .register(shownAs, { title: 'Recovery: maximum age', category: 'Workflows' }),
  ASCENDER_AUTO_STATS_ENABLED: z
    .boolean()
    .describe(
      'Whether playbooks give the artifacts ascender_stats_*. An extra variable of this name overrides it',
    )
    .register(shownAs, { title: 'Automatic artifacts', category: 'Jobs' }),
  ASCENDER_AUTO_STATS_MAX_HOSTS: z
    .int()
    .min(0)
    .describe('With more hosts, their lists are left out. An extra variable of this name overrides it')
    .register(shownAs, { title: 'Automatic artifacts: most hosts', category: 'Jobs' }),
  allowedHosts: z
    .array(
      name.refine(
        isHostEntry,
        'must be a host, *.suffix or an address, each with an optional :port, or a CIDR range',
      ),
    )
    .describe('Private hosts that any workflow may call')
    .register(shownAs, { title: 'Allowed hosts', category: 'Network' }),
  publicUrl: httpUrl
    .refine(
      (url) => !URL.canParse(url) || new URL(url).href === `${new URL(url).origin}/`,
      'must have no path',
    )
    .nullable()
    .describe('Where people and callbacks reach the server. Default: the address that it listens on')
    .register(shownAs, { title: 'Public URL', category: 'Network' }),
  trustedProxies: z
    .array(
      name
        .refine(
          (entry) => ipaddr.isValid(entry) || ipaddr.isValidCIDR(entry),
          'must be an address or a CIDR range',
        )
        .refine(
          (entry) => !/\/0+$/.test(entry),
          'must not be every address: any caller could then pose as another',
        ),
    )
    .describe('Whose X-Forwarded headers are believed. Read at start')
    .register(shownAs, { title: 'Trusted proxies', category: 'Network', needsRestart: true }),
  sessionLifetime: atLeast('1s')
    .describe('How long a sign-in lasts')
    .register(shownAs, { title: 'Session lifetime', category: 'Sign-in' }),
  plugins: z
    .array(name)
    .describe('Modules or npm packages that export actions. Read at start')
    .register(shownAs, { title: 'Plugins', category: 'Plugins', needsRestart: true }),
  oidc: oidcSchema
    .nullable()
    .describe('Single sign-on. Register `PUBLIC_URL/api/v1/oidc/callback` with the provider')
    .register(shownAs, { title: 'OpenID Connect', category: 'Sign-in' }),
});
export type Settings = z.output<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  retention: '14d',
  recoveryStaleAfter: '3m',
  recoveryMaxAge: '1d',
  ASCENDER_AUTO_STATS_ENABLED: true,
  ASCENDER_AUTO_STATS_MAX_HOSTS: 100,
  allowedHosts: [],
  publicUrl: null,
  trustedProxies: [],
  sessionLifetime: '12h',
  plugins: [],
  oidc: null,
};

/** What is left out stays as it is. Null brings back the default. */
export const settingsChangeSchema = z.strictObject(
  mapValues<z.ZodType, z.ZodType>(settingsSchema.shape, (field) =>
    field.nullish().describe(field.description!),
  ),
) as z.ZodObject<
  { [Key in keyof Settings]: z.ZodOptional<z.ZodNullable<(typeof settingsSchema.shape)[Key]>> },
  z.core.$strict
>;

export const settingsDocumentSchema = settingsChangeSchema.extend({ apiVersion, kind: keyword('Settings') });
export type SettingsDefinition = z.output<typeof settingsDocumentSchema>;

export const variableOf = (setting: string): string => `SIGNALBOX_${constantCase(setting)}`;

/** These win over the stored settings. */
export function settingsFromEnvironment(): Partial<Settings> {
  const entries = Object.entries(settingsSchema.omit({ oidc: true }).shape).flatMap(([key, field]) => {
    const text = process.env[variableOf(key)];
    if (!text) return [];
    const value =
      field instanceof z.ZodArray
        ? text
            .split(',')
            .map((entry) => entry.trim())
            .filter(Boolean)
        : valueFromText(
            { id: key, type: (['number', 'boolean'] as const).find((type) => type === field.type) },
            text,
          );
    const parsed = parseWith(field, value);
    if (!parsed.problems) return [[key, parsed.value]];
    throw new InvalidError(
      parsed.problems.map((problem) => ({ ...problem, path: [variableOf(key), ...problem.path] })),
    );
  });
  return Object.fromEntries(entries) as Partial<Settings>;
}
