import type { Card } from '../../../app/workflow-cards.ts';
import { printableLines } from '../../text.ts';
import { at, type Wire } from '../api.ts';
import type { Call, InProject, Result } from '../call.ts';
import { said } from '../output.ts';
import { brief, listed, localTime } from '../present.ts';

export async function list({ api, options }: Call<InProject>): Promise<Result> {
  return listed(await api.list<Wire<Card>>('workflows', options), 'workflows', {
    name: (card) => card.name,
    project: (card) => card.project,
    version: (card) => card.version,
    saved: (card) => localTime(card.savedAt),
    tags: (card) => card.tags,
    title: (card) => brief(card.title ?? card.description),
  });
}

export async function show(
  { api, options }: Call<InProject>,
  name: string,
  version: string | undefined,
): Promise<Result> {
  const workflow = await api.get<{ source: string }>(at`workflows/${name}`, { ...options, version });
  return { json: workflow, lines: printableLines(workflow.source) };
}

export async function versions({ api, options }: Call<InProject>, name: string): Promise<Result> {
  return listed(await api.list<Wire<Card>>(at`workflows/${name}/versions`, options), 'versions', {
    version: (card) => card.version,
    saved: (card) => localTime(card.savedAt),
    by: (card) => card.savedBy,
  });
}

export async function remove({ api, options }: Call<InProject>, name: string): Promise<Result> {
  return said(
    await api.send('DELETE', at`workflows/${name}`, { query: options }),
    `Deleted workflow ${name}`,
  );
}
