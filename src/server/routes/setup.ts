import { z } from 'zod';
import { password } from '../../access/accounts/passwords.ts';
import { setUp } from '../../access/accounts/sign-in.ts';
import { userName } from '../../access/accounts/users.ts';
import { signIn } from '../gate.ts';
import { route } from '../route.ts';
import { sessionSchema } from './session.ts';

export const setupRoutes = [
  route({
    at: 'POST /api/v1/setup',
    summary: 'Create the first administrator, and sign in',
    access: 'own-proof',
    body: z.strictObject({
      token: z.string().describe('From the link that the server printed'),
      user: userName,
      password,
    }),
    status: 201,
    reply: sessionSchema,
    async handle({ service, body, reply }) {
      await service.configuration.change((tx) =>
        setUp(tx, body.token, { name: body.user, password: body.password }),
      );
      return signIn(service, reply, body.user, 'setup');
    },
  }),
];
