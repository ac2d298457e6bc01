import { z } from 'zod';
import { CHANNELS } from '../../../delivery/dispatch/channels.ts';
import { readRecordings, recordingSchema } from '../../../delivery/dispatch/recordings.ts';
import { subscriptionSchema, subscriptionsOf } from '../../../delivery/documents/subscription.ts';
import { DELIVERY_EVENTS } from '../../../delivery/events.ts';
import { keyword, name } from '../../../workflow/format/fields.ts';
import { RUN_STATUSES } from '../../../workflow/status.ts';
import { byKey, byName, id, inProject, pageByKey, pageSchema, paging } from '../../parameters.ts';
import { route } from '../../route.ts';
import { censored } from '../../run-access.ts';
import { projectsFor } from '../../visibility.ts';

export const notificationRoutes = [
  route({
    at: 'GET /api/v1/subscriptions',
    summary: 'List subscriptions. They are saved and deleted as documents',
    access: 'signed-in',
    query: inProject.extend(byKey),
    reply: pageSchema(subscriptionSchema),
    async handle({ snapshot, principal, query }) {
      const projects = projectsFor(principal, 'view', query.project);
      const all = (await subscriptionsOf(snapshot)).filter(
        ({ project }) => projects?.includes(project ?? '') ?? true,
      );
      return pageByKey(
        all.map(({ definition }) => definition),
        byName,
        query,
      );
    },
  }),
  route({
    at: 'GET /api/v1/notification-options',
    summary: 'The events that a subscription may hear, and the actions that count as channels',
    access: 'signed-in',
    reply: z.object({ events: z.array(z.string()), channels: z.array(z.string()).readonly() }),
    handle: () => ({ events: DELIVERY_EVENTS, channels: CHANNELS }),
  }),
  route({
    at: 'GET /api/v1/notifications',
    summary: 'List the notification recordings, newest first',
    access: 'review',
    query: inProject.extend({
      channel: name.optional(),
      status: keyword(...RUN_STATUSES).optional(),
      ...paging(id),
    }),
    reply: pageSchema(recordingSchema),
    async handle({ service, principal, query }) {
      const projects = projectsFor(principal, 'review', query.project);
      const { items, next } = await readRecordings(service.db, { ...query, projects });
      return { items: censored(principal, items), next };
    },
  }),
];
