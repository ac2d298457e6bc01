import type { Branch } from '../../../delivery/branches.ts';
import type { Validation } from '../../../delivery/validations.ts';
import type { BuildProgress } from '../../../delivery/views/builds.ts';
import { nameAndValue } from '../../parsers.ts';
import type { Wire } from '../api.ts';
import type { Call, InProject, Result } from '../call.ts';
import { said } from '../output.ts';
import { fields, listed, localTime, sections, table } from '../present.ts';
import { keyOf, pathOf, pathOfBranch } from './build-paths.ts';

interface Creating {
  create?: boolean;
}

interface Facts {
  description?: string;
  release?: string;
  commit?: string;
  meta?: string[];
  link?: string[];
}

function pairs(flags: string[] | undefined, option: string): Record<string, string> | undefined {
  return flags && Object.fromEntries(flags.map((flag) => nameAndValue(flag, option)));
}

const bodyOf = ({ meta, link, ...rest }: Facts): object => ({
  ...rest,
  meta: pairs(meta, '--meta'),
  links: link?.map(keyOf),
});

export async function create(
  { api, options: { create: makes, ...facts } }: Call<Facts & Creating>,
  text: string,
): Promise<Result> {
  const { project, branch, build } = keyOf(text);
  const request = { query: { create: makes }, body: { name: build, ...bodyOf(facts) } };
  return said(
    await api.send('POST', `${pathOfBranch(`${project}/${branch}`)}/builds`, request),
    `Created build ${text}`,
  );
}

export async function update({ api, options }: Call<Facts>, text: string): Promise<Result> {
  return said(await api.send('PATCH', pathOf(text), { body: bodyOf(options) }), `Saved build ${text}`);
}

export async function validate(
  { api, options: { create: makes, ...given } }: Call<Creating>,
  text: string,
  stamp: string,
): Promise<Result> {
  const request = { query: { create: makes }, body: { stamp, ...given } };
  const validation = await api.send<Validation>('POST', `${pathOf(text)}/validations`, request);
  return said(validation, `${text}: ${stamp} is ${validation.status}`);
}

export async function promote(
  { api, options: { create: makes, field, ...given } }: Call<Creating & { field?: string[] }>,
  text: string,
  level: string,
): Promise<Result> {
  const request = { query: { create: makes }, body: { level, fields: pairs(field, '--field'), ...given } };
  return said(await api.send('POST', `${pathOf(text)}/promotions`, request), `Promoted ${text} to ${level}`);
}

export async function show({ api }: Call, text: string): Promise<Result> {
  const build = await api.get<Wire<BuildProgress>>(pathOf(text));
  const { release, description, commit, meta, createdAt, createdBy } = build;
  const lines = sections(
    fields({
      Build: text,
      Release: release,
      Description: description,
      Commit: commit,
      ...meta,
      Created: `${localTime(createdAt)} by ${createdBy}`,
    }),
    table(build.validations, {
      stamp: (one) => one.stamp,
      run: (one) => one.number,
      status: (one) => one.status,
    }),
    table(build.promotions, { level: (one) => one.level, by: (one) => one.createdBy }),
    table(build.deployments, {
      slot: (one) => one.slot,
      status: (one) => one.status,
      deployment: (one) => one.id,
    }),
  );
  return { json: build, lines };
}

export async function list({ api, options }: Call, text: string): Promise<Result> {
  return listed(
    await api.list<Wire<BuildProgress>>(`${pathOfBranch(text)}/builds`, { limit: 50, ...options }),
    'builds',
    {
      build: (build) => build.name,
      release: (build) => build.release,
      created: (build) => localTime(build.createdAt),
      levels: (build) => [...new Set(build.promotions.map(({ level }) => level))],
    },
  );
}

export async function listBranches({ api, options }: Call<InProject>): Promise<Result> {
  return listed(await api.list<Branch>('branches', options), 'branches', {
    project: (branch) => branch.project,
    branch: (branch) => branch.name,
    levels: (branch) => branch.levels.map((level) => level.name),
  });
}

export async function removeBranch({ api }: Call, text: string): Promise<Result> {
  return said(await api.send('DELETE', pathOfBranch(text)), `Deleted branch ${text}`);
}
