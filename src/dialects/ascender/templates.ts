// What job templates and workflow templates have in common.
import { API_VERSION } from '../../workflow/format/fields.ts';
import type { Input, Workflow } from '../../workflow/format/workflow.ts';
import { type Key, keyOf, organizationKey, projectOf, projectOfObject } from './keys.ts';
import type { Schedule, Template, WorkflowTemplate } from './objects.ts';
import { compact, type Place } from './place.ts';
import { askFlagOf, type Prompt } from './prompts.ts';
import { readSchedule, showSchedules } from './schedules.ts';
import type { Showing } from './showing.ts';
import { readQuestion, showQuestion } from './survey.ts';

export type TemplateType = 'job_template' | 'workflow_job_template';

/** `survey` is on one whose survey is enabled and has no question yet. */
const TAGS = { origin: 'ascender', job: 'job-template', survey: 'survey' };

/** A job template and a workflow template may share a name, and two workflows may not. */
export const NAME_SUFFIXES = {
  job_template: ' (job template)',
  workflow_job_template: ' (workflow template)',
};

export const isJobTemplate = ({ tags }: { tags?: readonly string[] }): boolean =>
  tags?.includes(TAGS.job) === true;

export function templateKey(name: string, project: string | undefined, isJob: boolean): Key {
  const type = isJob ? 'job_template' : 'workflow_job_template';
  const suffix = NAME_SUFFIXES[type];
  return keyOf(type, name.endsWith(suffix) ? name.slice(0, -suffix.length) : name, project);
}

export function projectOfTemplate(template: Template): string | undefined {
  return projectOfObject(template) ?? ('project' in template ? projectOf(template.project) : undefined);
}

export function readSurvey({ survey_enabled: isEnabled, related }: Template, place: Place): Input[] {
  const questions = related?.survey_spec?.spec ?? [];
  const survey = place.at('related', 'survey_spec');
  if (isEnabled) return questions.map((question, index) => readQuestion(question, survey.at('spec', index)));
  if (questions.length > 0) survey.note('is left out, as the survey is not enabled');
  return [];
}

/** `elsewhere` are its schedules from the export's own list of them. */
export function readTemplate(
  type: TemplateType,
  template: Template,
  place: Place,
  { inputs, steps, ...own }: Pick<Workflow, 'source' | 'vars' | 'steps' | 'outputs'> & { inputs: Input[] },
  elsewhere: readonly [Schedule, Place][],
): Workflow {
  const { related } = template;
  const project = projectOfTemplate(template);
  if (template.webhook_service) {
    place
      .at('webhook_service')
      .note('is not translated, as its key is not in the file; add a webhook trigger');
  }
  const awaitsSurvey = template.survey_enabled && inputs.every(({ prompt }) => prompt);
  const labels = (related?.labels ?? [])
    .map(({ name }) => name)
    .filter((name) => !Object.values(TAGS).includes(name));
  const head: Omit<Workflow, 'steps'> = {
    apiVersion: API_VERSION,
    kind: 'Workflow',
    name: place.reading.nameOf(keyOf(type, template.name, project)),
    ...compact({
      description: template.description,
      tags: [
        TAGS.origin,
        ...(type === 'job_template' ? [TAGS.job] : []),
        ...(awaitsSurvey ? [TAGS.survey] : []),
        ...labels,
      ],
      project,
      source: own.source,
      inputs,
      additionalInputs: template.ask_variables_on_launch || undefined,
      vars: own.vars,
    }),
  };
  const nested = (related?.schedules ?? []).map((one, index): [Schedule, Place] => [
    one,
    place.at('related', 'schedules', index),
  ]);
  const schedules = new Map([...nested, ...elsewhere].map((entry) => [entry[0].name, entry]));
  const triggers = [...schedules.values()].flatMap(
    ([one, at]) => readSchedule(one, { ...head, steps }, at) ?? [],
  );
  return {
    ...head,
    ...compact({ triggers, concurrency: template.allow_simultaneous ? undefined : { limit: 1 } }),
    steps,
    ...compact({ outputs: own.outputs }),
  };
}

export function showTemplate(
  workflow: Workflow,
  prompts: readonly Prompt[],
  showing: Showing,
): WorkflowTemplate {
  const { name, project, inputs = [], tags = [], triggers = [] } = workflow;
  const key = templateKey(name, project, isJobTemplate(workflow));
  const spec = inputs.flatMap((input) => {
    const question = input.prompt ? [] : showQuestion(input);
    if (!question) showing.note(`the input "${input.id}" fits no question of a survey`);
    return question ?? [];
  });
  if (triggers.some(({ rrule }) => rrule === undefined)) {
    showing.note('only triggers with an rrule are schedules');
  }
  if (workflow.finally?.length) showing.note('a workflow template has no "finally"');
  const asks = (prompt: Prompt): boolean =>
    inputs.some((input) => input.prompt === prompt && input.enum?.length !== 1);
  const labels = tags.filter((tag) => !Object.values(TAGS).includes(tag));
  return {
    name: key.name,
    description: workflow.description ?? '',
    organization: organizationKey(project),
    survey_enabled: spec.length > 0 || tags.includes(TAGS.survey),
    allow_simultaneous: !workflow.concurrency,
    ask_variables_on_launch: workflow.additionalInputs ?? false,
    ...Object.fromEntries(prompts.map((prompt) => [askFlagOf(prompt), asks(prompt)])),
    related: {
      labels: labels.map((label) => ({
        name: label,
        organization: organizationKey(project),
        natural_key: keyOf('label', label, project),
      })),
      schedules: showSchedules(workflow, key),
      survey_spec: spec.length > 0 ? { name: '', description: '', spec } : {},
    },
    natural_key: key,
  };
}
