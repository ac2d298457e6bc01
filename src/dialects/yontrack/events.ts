import { subjectIn } from '../../delivery/event-reading.ts';
import type { EventType, Subject } from '../../delivery/events.ts';
import { qualifierOf } from '../../delivery/names.ts';
import { asText, isObject, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';

const lives = (
  theirs: string,
  ours: 'project' | 'branch' | 'build' | 'level' | 'stamp',
): Record<string, EventType[]> => ({
  [`new_${theirs}`]: [`${ours}.created`],
  [`update_${theirs}`]: [`${ours}.updated`],
  [`delete_${theirs}`]: [`${ours}.deleted`],
});

const changes = (subject: 'environment' | 'slot'): Record<string, EventType[]> => ({
  [`${subject}-creation`]: [`${subject}.created`],
  [`${subject}-updated`]: [`${subject}.updated`],
  [`${subject}-deleted`]: [`${subject}.deleted`],
});

const NEVER = [
  'enable_project',
  'disable_project',
  'image_promotion_level',
  'image_validation_stamp',
  'reorder_promotion_level',
  'reorder_validation_stamp',
  'update_validation_run_status_comment',
  'property_change',
  'property_delete',
  'new_configuration',
  'update_configuration',
  'delete_configuration',
  'auto-versioning-post-processing-error',
];

/** Yontrack's types of event, each with Signalbox's. Those without any never happen here. */
export const EVENT_TYPES = new Map(
  Object.entries<EventType[]>({
    new_promotion_run: ['promotion.created'],
    delete_promotion_run: ['promotion.deleted'],
    new_validation_run: ['validation.created'],
    new_validation_run_status: ['validation.updated'],
    ...lives('project', 'project'),
    ...lives('branch', 'branch'),
    ...lives('build', 'build'),
    ...lives('promotion_level', 'level'),
    ...lives('validation_stamp', 'stamp'),
    enable_branch: ['branch.enabled'],
    disable_branch: ['branch.disabled'],
    update_build_display_name: ['build.updated'],
    'slot-pipeline-creation': ['deployment.created'],
    'slot-pipeline-deploying': ['deployment.started'],
    'slot-pipeline-deployed': ['deployment.finished'],
    'slot-pipeline-failed': ['deployment.failed'],
    'slot-pipeline-cancelled': ['deployment.canceled'],
    'slot-pipeline-status-overridden': ['deployment.overridden'],
    'slot-pipeline-status-changed': [
      'deployment.approved',
      'deployment.started',
      'deployment.finished',
      'deployment.failed',
      'deployment.canceled',
    ],
    ...changes('environment'),
    ...changes('slot'),
    'auto-versioning-success': ['version.bumped'],
    'auto-versioning-error': ['version.failed'],
    'auto-versioning-pr-merge-timeout-error': ['version.failed'],
    ...Object.fromEntries(NEVER.map((type) => [type, []])),
  }),
);

/** By Yontrack's name in templates: its type of entity, and the key in Signalbox's events. */
export const ENTITIES = {
  project: ['PROJECT', 'project'],
  branch: ['BRANCH', 'branch'],
  build: ['BUILD', 'build'],
  promotionLevel: ['PROMOTION_LEVEL', 'level'],
  promotionRun: ['PROMOTION_RUN', 'promotion'],
  validationStamp: ['VALIDATION_STAMP', 'stamp'],
  validationRun: ['VALIDATION_RUN', 'validation'],
} as const;

/** One of `values`, which is text or `{ name, value }`. */
export function givenValue(event: JsonObject, key: string): Json | undefined {
  const given = valueAt(event, ['values', key]);
  return isObject(given) ? given.value : given;
}

/** An event as Signalbox writes it, from one that may be written as Yontrack does. */
export function nativeEvent(event: JsonObject): JsonObject {
  const theirType = valueAt(event, ['eventType', 'id']) ?? event.eventType ?? event.type;
  const native: Partial<JsonObject> = {
    type: typeof theirType === 'string' ? (EVENT_TYPES.get(theirType)?.[0] ?? theirType) : undefined,
    actor:
      event.actor ?? valueAt(event, ['signature', 'user', 'name']) ?? valueAt(event, ['signature', 'user']),
    status: event.status ?? givenValue(event, 'STATUS'),
    environment: event.environment ?? givenValue(event, 'ENVIRONMENT_NAME'),
    deployment: event.deployment ?? givenValue(event, 'slotPipelineId') ?? givenValue(event, 'PIPELINE_ID'),
  };
  for (const [key, [type, ours]] of Object.entries(ENTITIES)) {
    const entity =
      event[ours] ?? event[key] ?? valueAt(event, ['entities', type]) ?? valueAt(event, ['entities', key]);
    native[ours] = isObject(entity) ? entity[key.endsWith('Run') ? 'id' : 'name'] : entity;
    if (key === 'build') {
      native.release = event.release ?? valueAt(entity, ['release']) ?? valueAt(entity, ['displayName']);
    }
  }
  return { ...event, ...(JSON.parse(JSON.stringify(native)) as JsonObject) };
}

export const labelOfSlot = ({ slot, environment, project }: Subject): string | undefined =>
  (slot ?? environment)?.replace(/^[^/]+/, (own) => (project === undefined ? own : `${own}/${project}`));

/** The values that Yontrack's event would have. */
export function valuesOf(event: JsonObject): Partial<Record<string, string>> {
  const subject = subjectIn(event);
  const { status, environment, slot, deployment, message } = subject;
  return {
    STATUS: status,
    ENVIRONMENT_ID: environment,
    ENVIRONMENT_NAME: environment,
    SLOT_ID: slot && labelOfSlot(subject),
    SLOT_QUALIFIER: slot && (qualifierOf(slot) ?? ''),
    PIPELINE_ID: deployment,
    PIPELINE_OVERRIDING_USER: event.type === 'deployment.overridden' ? asText(event.actor ?? '') : undefined,
    MESSAGE: message,
  };
}

/** For the receiver of a webhook, which was written for Yontrack. */
export function theirEvent(event: JsonObject): JsonObject {
  const subject = subjectIn(event);
  const id =
    [...EVENT_TYPES].find(([, ours]) => ours.some((type) => type === event.type))?.[0] ?? event.type ?? null;
  const entities = Object.values(ENTITIES).flatMap(([type, ours]): [string, Json][] => {
    const own = subject[ours];
    return own === undefined ? [] : [[type, typeof own === 'number' ? { id: own } : { name: own }]];
  });
  const values = Object.entries(valuesOf(event)).flatMap(([key, value]): [string, Json][] =>
    value === undefined ? [] : [[key, { name: key, value }]],
  );
  return {
    eventType: { id },
    signature: { user: { name: event.actor ?? null }, time: event.at ?? null },
    entities: Object.fromEntries(entities),
    values: { ...Object.fromEntries(values), ...(isObject(event.values) && event.values) },
  };
}
