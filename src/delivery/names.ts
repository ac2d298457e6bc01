import { z } from 'zod';
import { name } from '../workflow/format/fields.ts';

const NAME = String.raw`(?!\.\.?(?:/|$))[\w.-]+`;

/** Of a branch, a build, a stamp, a level or an environment. */
export const entityName = z
  .string()
  .max(200, 'must be at most 200 characters')
  .regex(new RegExp(`^${NAME}$`), 'must be made of letters, digits, ".", "_" and "-"');

export const slotName = z
  .string()
  .max(400, 'must be at most 400 characters')
  .regex(new RegExp(`^${NAME}(/${NAME})?$`), "must be an environment's name, with an optional /QUALIFIER");

export const environmentOf = (slot: string): string => slot.split('/')[0]!;
export const qualifierOf = (slot: string | undefined): string | undefined => slot?.split('/')[1];
export const slotIn = (environment: string, qualifier: string | undefined): string =>
  qualifier ? `${environment}/${qualifier}` : environment;

export const remark = z.string().max(10_000, 'must be at most 10,000 characters');

export const branchKeySchema = z.object({ project: name, branch: entityName });
export type BranchKey = z.output<typeof branchKeySchema>;

export const buildKeySchema = branchKeySchema.extend({ build: entityName });
export type BuildKey = z.output<typeof buildKeySchema>;

export const pathOfBuild = ({ project, branch, build }: BuildKey): string => `${project}/${branch}/${build}`;

export const VALIDATION_STATUSES = [
  'PASSED',
  'FIXED',
  'FAILED',
  'WARNING',
  'INTERRUPTED',
  'INVESTIGATING',
  'EXPLAINED',
  'DEFECTIVE',
] as const;
export type ValidationStatus = (typeof VALIDATION_STATUSES)[number];

export const passes = (status: ValidationStatus | undefined): boolean =>
  status === 'PASSED' || status === 'FIXED';

/** The statuses of a deployment that set off a slot's workflows. Those of the first two are gates. */
export const STAGES = ['CANDIDATE', 'RUNNING', 'DONE', 'FAILED'] as const;
export type Stage = (typeof STAGES)[number];

export const DEPLOYMENT_STATUSES = [...STAGES, 'CANCELLED'] as const;
export type DeploymentStatus = (typeof DEPLOYMENT_STATUSES)[number];

export const isOpen = (status: DeploymentStatus): boolean => status === 'CANDIDATE' || status === 'RUNNING';
