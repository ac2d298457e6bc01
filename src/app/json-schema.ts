import { z } from 'zod';
import { connectionSchema, secretSchema } from '../access/connections.ts';
import { projectSchema } from '../access/rights.ts';
import { settingsDocumentSchema } from '../access/settings.ts';
import type { Action } from '../engine/action.ts';
import { workflowTestSchema } from '../workflow/format/workflow-test.ts';
import { shortActionId, versionedActionId } from '../workflow/action-id.ts';
import { stepSchema, workflowSchema } from '../workflow/format/workflow.ts';
import { isObject, type Json, type JsonObject, mapValues } from '../workflow/json.ts';
import { RESOURCE_KINDS } from './resource-kinds.ts';

const EXPRESSION = { type: 'string', pattern: '\\{\\{' };

/** As it is written, not as it is after parsing. */
export function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output' = 'input'): JsonObject {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDate) Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
      // The library leaves out the default of a value that is normalised, such as a keyword.
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default ??= zodSchema.def.defaultValue;
    },
  });
  return rest as JsonObject;
}

/** Any value in a step's input may be an expression instead. */
function allowingExpressions(schema: Json): Json {
  if (!isObject(schema)) return schema;
  const orExpression = (inner: Json): Json => {
    if (!isObject(inner)) return inner;
    const { description, ...rest } = allowingExpressions(inner) as JsonObject;
    return { ...(description && { description }), anyOf: [rest, EXPRESSION] };
  };
  return mapValues(schema, (value, keyword) => {
    if (keyword === 'properties') return mapValues(value as JsonObject, orExpression);
    if (keyword === 'items' || keyword === 'additionalProperties') return orExpression(value);
    return keyword === 'anyOf' ? (value as Json[]).map(allowingExpressions) : value;
  });
}

const when = (key: string, values: string[], then: Json): Json => ({
  if: { properties: { [key]: { enum: values } }, required: [key] },
  then,
});

/** For editors: every kind of document, with each action's input. Other actions pass unchecked. */
export function documentsJsonSchema(actions: readonly Action[]): JsonObject {
  const step = jsonSchemaOf(stepSchema);
  ((step.properties as JsonObject).action as JsonObject).examples = actions.map(({ id }) => id);
  step.allOf = actions.map(({ id, input }) => {
    const versioned = versionedActionId(id);
    return when('action', [...new Set([shortActionId(versioned), versioned])], {
      properties: { input: allowingExpressions(jsonSchemaOf(input)) },
      ...(!input.safeParse({}).success && { required: ['input'] }),
    });
  });
  const workflow = jsonSchemaOf(workflowSchema);
  for (const section of ['steps', 'finally']) {
    ((workflow.properties as JsonObject)[section] as JsonObject).items = { $ref: '#/definitions/Step' };
  }

  const kinds = {
    Workflow: workflow,
    WorkflowTest: jsonSchemaOf(workflowTestSchema),
    Connection: jsonSchemaOf(connectionSchema),
    Secret: jsonSchemaOf(secretSchema),
    Project: jsonSchemaOf(projectSchema),
    Settings: jsonSchemaOf(settingsDocumentSchema),
    ...Object.fromEntries(RESOURCE_KINDS.map(({ kind, schema }) => [kind, jsonSchemaOf(schema)])),
  };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A Signalbox document',
    type: 'object',
    required: ['apiVersion', 'kind'],
    properties: { kind: { enum: Object.keys(kinds) } },
    allOf: Object.keys(kinds).map((kind) => when('kind', [kind], { $ref: `#/definitions/${kind}` })),
    definitions: { ...kinds, Step: step },
  };
}
