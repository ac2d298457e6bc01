import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { gitAddresses, type GitConnection } from '../../access/connections.ts';
import type { ActionContext } from '../../engine/action.ts';
import { Failure } from '../../engine/outcome.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { asText, valueAt } from '../../workflow/json.ts';
import type { Reply } from '../channels/exchange.ts';
import { Service } from '../channels/service.ts';
import { GITHUB_HEADERS, segment, segments } from '../scm/host/api.ts';
import { requestedDelay } from '../scm/host/errors.ts';
import { withToken } from '../scm/host/github-app.ts';

export const EFFECT = 'the workflow was started';
/** A run takes some 15 kB, and a reply may have 1 MB. */
const PAGE_SIZE = 30;

const runSchema = z.object({ status: z.string().nullable(), conclusion: z.string().nullable() });
const runsSchema = z.object({ workflow_runs: z.array(runSchema) });
const artifactsSchema = z.object({
  artifacts: z.array(z.object({ name: z.string(), workflow_run: z.object({ id: z.int() }).nullish() })),
});

const explain = ({ body }: Reply): string => asText(valueAt(body, ['message']) ?? '');

const MANNERS = {
  headers: GITHUB_HEADERS,
  explain,
  limitedFor: (reply: Reply) => (reply.status < 500 ? requestedDelay(reply) : undefined),
};

/** The ETags of runs last seen unfinished, by page. An answer of 304 does not count against the rate limit. */
const unfinished = new LRUCache<string, string>({ max: 10_000 });

/** As GitHub's search takes it. */
const timeOf = (instant: number): string => new Date(instant).toISOString().replace(/\.\d+Z$/, 'Z');

/** The workflow runs of one repository. */
export class Runs {
  private constructor(
    private readonly actions: Service,
    private readonly page: string,
  ) {}

  static async open(context: ActionContext, name: string | undefined, repo: string): Promise<Runs> {
    const connection = (await context.connection(name, 'github')) as GitConnection;
    const [repoName, owner = connection.owner] = repo.split('/').reverse();
    if (owner === undefined) {
      throw new SignalboxError(
        'invalid',
        `repo: must be OWNER/${repo}, since connection "${connection.name}" has no owner`,
      );
    }
    const fullName = segments(`${owner}/${repoName}`);
    const { web, api } = gitAddresses(connection);
    const signedIn = await withToken(connection, context, owner);
    const actions = new Service(
      context,
      { ...signedIn, url: api },
      `${api}/repos/${fullName}/actions`,
      MANNERS,
    );
    return new Runs(actions, `${web}/${fullName}/actions/runs`);
  }

  /** Gives the run's id, unless the server is too old to. */
  async dispatch(workflow: string, request: { ref: string; inputs: object }): Promise<number | null> {
    const post = (body: object): Promise<Reply> =>
      this.actions.post(`workflows/${segment(workflow)}/dispatches`, body, { effect: EFFECT });
    const reply = await post({ ...request, return_run_details: true }).catch((error: unknown) => {
      if (error instanceof Failure && /answered 422.*return_run_details/s.test(error.message)) {
        return post(request);
      }
      throw error;
    });
    if (reply.status === 204) return null;
    return this.actions.bodyOf(z.object({ workflow_run_id: z.int() }), reply, EFFECT).workflow_run_id;
  }

  async uploaderOf(artifact: string): Promise<number | null> {
    const { artifacts } = await this.actions.read(artifactsSchema, 'artifacts', { name: artifact });
    return artifacts.find(({ name }) => name === artifact)?.workflow_run?.id ?? null;
  }

  /** Whether a run that was dispatched between these times is not over. */
  async hasUnfinished(workflow: string, from: number, to: number): Promise<boolean> {
    const query = {
      event: 'workflow_dispatch',
      created: `${timeOf(from)}..${timeOf(to)}`,
      per_page: PAGE_SIZE,
    };
    for (let page = 1; ; page++) {
      const { workflow_runs: runs } = await this.actions.read(
        runsSchema,
        `workflows/${segment(workflow)}/runs`,
        { ...query, page },
      );
      if (runs.some(({ status }) => status !== 'completed')) return true;
      if (runs.length < PAGE_SIZE) return false;
    }
  }

  /** Null until the run is over. */
  async conclusionOf(id: number): Promise<string | null> {
    const page = this.pageOf(id);
    const etag = unfinished.get(page);
    const options = etag === undefined ? {} : { headers: { 'if-none-match': etag }, accept: [304] };
    const reply = await this.actions.get(`runs/${id}`, {}, options);
    if (reply.status === 304) return null;
    const { status, conclusion } = this.actions.bodyOf(runSchema, reply);
    if (status === 'completed') return conclusion;
    unfinished.set(page, reply.headers.etag);
    return null;
  }

  pageOf(id: number): string {
    return `${this.page}/${id}`;
  }
}
