import { Button } from '@mantine/core';
import { Link, useNavigate } from '@tanstack/react-router';
import { Ban, RotateCcw, StepForward } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../access/me.ts';
import { api } from '../api/client.ts';
import { useChange } from '../api/queries.ts';
import { SubjectLink } from '../delivery/shared/links.tsx';
import { Confirm } from '../parts/Confirm.tsx';
import { ButtonLink, RunLink, shortId, WorkflowLink } from '../parts/links.tsx';
import { Problem } from '../parts/Loaded.tsx';
import { Page } from '../parts/Page.tsx';
import { StatusBadge } from '../parts/Status.tsx';
import { Duration, Time } from '../parts/time.tsx';
import { originOf } from '../runs/origin.ts';
import type { ShownRun } from './shown-run.ts';

/** A run's title and where it comes from, with what can be done to it. */
export function RunFrame({
  run: { summary, context },
  children,
}: {
  run: ShownRun;
  children: ReactNode;
}): ReactNode {
  const { id, workflow: name, status, finishedAt, resumedFrom } = summary;
  const {
    definition: { title = name, project },
    callers,
    resumedAs,
  } = context;
  const me = useMe();
  const navigate = useNavigate();
  const resume = useChange(
    () => api('POST runs/:id/resume', { params: { id } }),
    (next) => navigate({ to: '/runs/$id', params: { id: next.id } }),
  );
  const mayLaunch = me.may('launch', summary.project);
  const isListed = summary.trigger !== 'action' && me.may('view', project);
  const isResumable =
    (status === 'failed' || status === 'canceled') && resumedAs === null && callers.length === 0;

  const above = (
    <>
      <Link className="link" to="/runs">
        Runs
      </Link>
      {callers.map(({ run, step }) => (
        <RunLink key={run} id={run} step={step}>
          {shortId(run)} {step}
        </RunLink>
      ))}
      {isListed && <WorkflowLink name={name} project={project} />}
      <span>{shortId(id)}</span>
    </>
  );
  const description = (
    <div className="byline">
      <span>
        {originOf(summary)} <Time at={summary.createdAt} />
      </span>
      {(summary.trigger === 'subscription' || summary.trigger === 'slot') && (
        <span>
          For <SubjectLink event={context.event} />
        </span>
      )}
      {summary.startedAt && (
        <span>
          {finishedAt ? 'Took' : 'Running for'} <Duration from={summary.startedAt} to={finishedAt} />
        </span>
      )}
      {resumedFrom && (
        <span>
          Resumes <RunLink id={resumedFrom} />
        </span>
      )}
      {resumedAs && (
        <span>
          Resumed as <RunLink id={resumedAs} />
        </span>
      )}
    </div>
  );
  const actions = mayLaunch && (
    <>
      {finishedAt === null && (
        <Confirm
          leftSection={<Ban />}
          question="Cancel this run?"
          verb="Cancel the run"
          consequence="Its steps and child runs are stopped. Steps under “finally” still run, unless you cancel a second time."
          action={() => api('POST runs/:id/cancel', { params: { id } })}
        >
          Cancel
        </Confirm>
      )}
      {isListed && me.may('launch', project) && (
        <ButtonLink
          variant="default"
          leftSection={<RotateCcw />}
          to="/workflows/$name/launch"
          params={{ name }}
          search={{ project, from: id }}
          title="Run again with these inputs"
        >
          Run again
        </ButtonLink>
      )}
      {isResumable && (
        <Button
          leftSection={<StepForward />}
          loading={resume.isPending}
          onClick={() => resume.mutate()}
          title="Repeat what failed or never ran, and keep the rest"
        >
          Resume
        </Button>
      )}
    </>
  );
  return (
    <Page
      title={summary.title ?? title}
      above={above}
      badge={
        <span role="status" aria-label="Run status">
          <StatusBadge status={status} />
        </span>
      }
      description={description}
      actions={actions}
      wide
    >
      <Problem error={resume.error} title="It could not be resumed" />
      {children}
    </Page>
  );
}
