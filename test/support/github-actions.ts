import { startStandIn } from './stand-in.ts';

export const GITHUB_TOKEN = 'the-github-token';

const refuse = (status: number, message: string) => ({ status, body: { message } });

function dispatch({ json }, repo: string, workflow: string, github) {
  const { ref, inputs = {}, return_run_details: wantsDetails } = json;
  if (wantsDetails !== undefined && github.details === 'refused') {
    return refuse(422, 'Invalid request.\n\n"return_run_details" is not a permitted key.');
  }
  if (ref === 'missing') return refuse(422, `No ref found for: ${ref}`);
  if (Object.values(inputs).some((value) => typeof value !== 'string')) {
    return refuse(422, 'Invalid value for input');
  }
  const id = 9_000_000_001 + github.runs.length;
  const [url, html_url] = [
    `${github.url}/api/v3/repos/${repo}/actions/runs/${id}`,
    `${github.url}/${repo}/actions/runs/${id}`,
  ];
  github.runs.push({ id, repo, workflow, ref, inputs, html_url, looks: 0 });
  return wantsDetails && github.details === 'given'
    ? { body: { workflow_run_id: id, run_url: url, html_url } }
    : { status: 204 };
}

function look(run, github) {
  const isOver = run.looks++ >= github.slowness;
  const { id, html_url } = run;
  return {
    id,
    html_url,
    status: isOver ? 'completed' : 'in_progress',
    conclusion: isOver ? github.conclusion : null,
  };
}

/**
 * The Actions API of GitHub Enterprise Server, which keeps `runs`. A run takes `slowness` looks and ends as
 * `conclusion`. One with the input `id` uploads the artifact `inputs-ID.properties`, which is listed once the run is
 * over. `details` says what becomes of `return_run_details`: it is `given`, or as on older servers `ignored` or
 * `refused`. `counted` is how many looks at a run count against the rate limit.
 */
export const startGitHubActions = () =>
  startStandIn(
    () => ({ runs: [], slowness: 0, conclusion: 'success', details: 'given', counted: 0 }),
    (request, github) => {
      const { method, path, query, headers } = request;
      if (!headers['user-agent']) return refuse(403, 'A User-Agent header is required');
      // An App is installed on `acme`, and signs in with a JWT.
      if (headers.authorization?.split('.').length === 3) {
        if (path === '/api/v3/app/installations') return { body: [{ id: 1, account: { login: 'acme' } }] };
        if (path === '/api/v3/app/installations/1/access_tokens') {
          return { status: 201, body: { token: GITHUB_TOKEN } };
        }
      }
      if (headers.authorization !== `Bearer ${GITHUB_TOKEN}`) return refuse(401, 'Bad credentials');
      const [, repo, rest = ''] = /^\/api\/v3\/repos\/([^/]+\/[^/]+)\/actions\/(.*)$/.exec(path) ?? [];
      const runs = github.runs.filter((run) => run.repo === repo);

      const workflow = /^workflows\/([^/]+)\/dispatches$/.exec(rest)?.[1];
      if (workflow && method === 'POST') return dispatch(request, repo, workflow, github);
      if (/^workflows\/[^/]+\/runs$/.test(rest)) {
        const listed = runs.filter((run) => rest === `workflows/${run.workflow}/runs`);
        return {
          body: { total_count: listed.length, workflow_runs: listed.map((run) => look(run, github)) },
        };
      }
      if (rest === 'artifacts') {
        const artifacts = runs
          .filter(({ inputs, looks }) => inputs.id && looks >= github.slowness)
          .map(({ id, inputs }) => ({ name: `inputs-${inputs.id}.properties`, workflow_run: { id } }))
          .filter(({ name }) => name === (query.name ?? name));
        return { body: { total_count: artifacts.length, artifacts } };
      }
      const run = runs.find(({ id }) => rest === `runs/${id}`);
      if (!run) return refuse(404, 'Not Found');
      const body = look(run, github);
      const etag = `"${body.status}"`;
      if (headers['if-none-match'] === etag) return { status: 304 };
      github.counted++;
      return { body, headers: { etag } };
    },
  );
