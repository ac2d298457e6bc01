import { z } from 'zod';
import { password } from '../../access/accounts/passwords.ts';
import { checkPassword, needsSetup } from '../../access/accounts/sign-in.ts';
import { revokeToken } from '../../access/accounts/tokens.ts';
import { changeUser, passwordHashOf, userName } from '../../access/accounts/users.ts';
import { recordAudit } from '../../access/audit.ts';
import { RIGHTS, ROLES } from '../../access/rights.ts';
import { VERSION } from '../../app/package.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { InvalidError } from '../../workflow/problems.ts';
import { identify, SESSION_COOKIE, signIn } from '../gate.ts';
import { route } from '../route.ts';

const typedPassword = z.string().max(1000);

export const sessionSchema = z.object({ user: z.string(), expiresAt: z.date() });

const meSchema = z.object({
  name: z.string(),
  admin: z.boolean(),
  hasPassword: z.boolean(),
  groups: z.array(z.string()).readonly(),
  roles: z.record(z.string(), z.array(z.enum(ROLES))).describe('By project'),
  rights: z.record(z.string(), z.array(z.enum(RIGHTS))).describe('What those roles allow, by project'),
  token: z
    .object({ id: z.string(), expiresAt: z.date() })
    .nullable()
    .describe('The token or session of this request'),
});
export type Me = z.output<typeof meSchema>;

export const sessionRoutes = [
  route({
    at: 'GET /api/v1/server',
    summary: 'What a client needs to know before signing in',
    access: 'public',
    reply: z.object({
      version: z.string(),
      needsSetup: z.boolean(),
      oidc: z.boolean(),
      signedIn: z.boolean(),
    }),
    handle: async ({ service, request }) => ({
      version: VERSION,
      needsSetup: await needsSetup(service.db),
      oidc: (await service.settings()).oidc !== null,
      signedIn: await identify(request, service).then(
        () => true,
        (error: unknown) => {
          if (error instanceof SignalboxError && error.code === 'unauthenticated') return false;
          throw error;
        },
      ),
    }),
  }),
  route({
    at: 'POST /api/v1/session',
    summary: 'Sign in with a password, which sets a cookie',
    access: 'public',
    body: z.strictObject({ user: userName, password: typedPassword }),
    status: 201,
    reply: sessionSchema,
    async handle({ service, body, request, reply }) {
      await checkPassword(await service.configuration.current(), body.user, body.password, request.ip);
      return signIn(service, reply, body.user, 'password');
    },
  }),
  route({
    at: 'DELETE /api/v1/session',
    summary: 'Sign out, which revokes the session or token of this request',
    access: 'signed-in',
    async handle({ service, principal: { name }, token, reply }) {
      reply.clearCookie(SESSION_COOKIE, { path: '/' });
      if (!token) return;
      await service.configuration.change(async (tx) => {
        await revokeToken(tx, token.id);
        await recordAudit(tx, { actor: name, action: 'user.sign-out', target: name });
      });
    },
  }),
  route({
    at: 'GET /api/v1/me',
    summary: 'Who you are, and your roles',
    access: 'signed-in',
    reply: meSchema,
    handle: async ({ service, principal, token }) => ({
      name: principal.name,
      admin: principal.isAdmin,
      hasPassword: Boolean(await passwordHashOf(service.db, principal.name)),
      groups: principal.groups,
      roles: Object.fromEntries(principal.roles),
      rights: Object.fromEntries(
        [...principal.roles.keys()].map((project) => [
          project,
          RIGHTS.filter((right) => principal.may(right, project)),
        ]),
      ),
      token: token ? { id: token.id, expiresAt: token.expiresAt } : null,
    }),
  }),
  route({
    at: 'PUT /api/v1/me/password',
    summary: 'Change your password, which ends all your sessions',
    access: 'signed-in',
    body: z.strictObject({ current: typedPassword, password }),
    async handle({ service, snapshot, principal: { name }, body, request }) {
      await checkPassword(snapshot, name, body.current, request.ip).catch((error: unknown) => {
        const isWrong = error instanceof SignalboxError && error.code === 'unauthenticated';
        throw isWrong ? new InvalidError([{ path: ['current'], message: 'is not your password' }]) : error;
      });
      await service.configuration.change((tx) => changeUser(tx, name, name, { password: body.password }));
    },
  }),
];
