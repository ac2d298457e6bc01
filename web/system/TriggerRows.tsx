import './system.css';
import { Box, Button, Group, Popover } from '@mantine/core';
import { CalendarClock, ChevronDown, type LucideIcon, Pause, Play, Webhook, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { asText } from '../../src/workflow/json.ts';
import { useMe } from '../access/me.ts';
import { api } from '../api/client.ts';
import { LIVE, useAll } from '../api/queries.ts';
import type { Item } from '../api/types.ts';
import { Entry, Muted, rowButton, Tag } from '../parts/cells.tsx';
import { ChangeButton } from '../parts/ChangeButton.tsx';
import { RunLink, WorkflowLink } from '../parts/links.tsx';
import { Empty } from '../parts/Page.tsx';
import { Rows } from '../parts/Rows.tsx';
import { exactly, Time } from '../parts/time.tsx';
import { CopyIcon } from '../parts/Value.tsx';

type Trigger = Item<'GET triggers'>;

const KINDS: Record<Trigger['type'], { name: string; icon: LucideIcon; fires: string }> = {
  cron: { name: 'Schedule', icon: CalendarClock, fires: 'Never again' },
  webhook: { name: 'Webhook', icon: Webhook, fires: 'On a delivery' },
  event: { name: 'Event', icon: Zap, fires: 'On the event' },
};

function Cause({ trigger, showsWorkflow }: { trigger: Trigger; showsWorkflow: boolean }): ReactNode {
  const { type, workflow, project, paused, url, lastError } = trigger;
  const { title, enabled, rrule, cron, timezone = 'UTC', webhook, event, when } = trigger.definition;
  const cause = (
    <>
      {title ?? KINDS[type].name}{' '}
      <code className="value chip">{cron ?? rrule ?? webhook?.type ?? event}</code>
      {cron && ` in ${timezone}`}
    </>
  );
  return (
    <Entry
      icon={KINDS[type].icon}
      title={showsWorkflow ? <WorkflowLink name={workflow} project={project} /> : cause}
      tags={
        <>
          {showsWorkflow && project && <Tag>{project}</Tag>}
          {paused && <Tag tone="notable">Paused</Tag>}
          {enabled === false && <Tag tone="notable">Disabled</Tag>}
        </>
      }
    >
      {showsWorkflow && <div>{cause}</div>}
      {when && (
        <div className="note">
          When <code className="value">{`${when.event} ${when.operator ?? 'eq'} ${asText(when.value)}`}</code>
        </div>
      )}
      {url && (
        <Group gap={4} wrap="nowrap">
          <code className="value muted">{url}</code>
          <CopyIcon text={url} label="Copy the webhook's URL" />
        </Group>
      )}
      {type === 'cron' && !paused && (
        <Box hiddenFrom="sm">
          Next <NextFirings trigger={trigger} />
        </Box>
      )}
      {lastError && <div className="mishap prose">{lastError}</div>}
    </Entry>
  );
}

function NextFirings({ trigger: { type, paused, nextFirings } }: { trigger: Trigger }): ReactNode {
  if (nextFirings[0] === undefined) {
    return <span className="muted figure">{paused ? 'Not while paused' : KINDS[type].fires}</span>;
  }
  return (
    <Popover position="bottom-start" shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button
          variant="transparent"
          className="unfolds"
          size="compact-sm"
          rightSection={<ChevronDown size={14} />}
        >
          <Time at={nextFirings[0]} />
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <div className="note">Next firings, in your time zone</div>
        {nextFirings.map((at) => (
          <div key={at} className="figure">
            {exactly(at)}
          </div>
        ))}
      </Popover.Dropdown>
    </Popover>
  );
}

function LastFiring({ trigger: { lastFiredAt, lastRun } }: { trigger: Trigger }): ReactNode {
  if (lastFiredAt === null) return <Muted>Never</Muted>;
  const time = <Time at={lastFiredAt} />;
  return lastRun === null ? time : <RunLink id={lastRun}>{time}</RunLink>;
}

function PauseButton({ trigger: { id, paused, type, workflow } }: { trigger: Trigger }): ReactNode {
  const subject = `the ${KINDS[type].name.toLowerCase()} of ${workflow}`;
  return (
    <ChangeButton
      {...(paused ? rowButton(Play, 'Unpause', subject) : rowButton(Pause, 'Pause', subject))}
      action={() => api(`POST triggers/:id/${paused ? 'unpause' : 'pause'}`, { params: { id } })}
    />
  );
}

interface Props {
  workflow?: string;
  /** Null for only those without a project. */
  project?: string | null;
}

export function TriggerRows({ workflow, project }: Props): ReactNode {
  const me = useMe();
  const { data, error } = useAll('GET triggers', { query: { workflow, project }, ...LIVE });
  return (
    <Rows
      label="Triggers"
      query={{ data: data?.filter((trigger) => project !== null || trigger.project === null), error }}
      keyOf={({ id }) => id}
      columns={[
        {
          title: 'Trigger',
          cell: (trigger) => <Cause trigger={trigger} showsWorkflow={workflow === undefined} />,
        },
        { title: 'Next firing', minor: true, cell: (trigger) => <NextFirings trigger={trigger} /> },
        { title: 'Last firing', minor: true, cell: (trigger) => <LastFiring trigger={trigger} /> },
        { title: 'Runs as', minor: true, cell: ({ runAs }) => <span className="figure">{runAs}</span> },
        me.maySomewhere('edit') && {
          title: 'Pause',
          actions: true,
          cell: (trigger) => me.may('edit', trigger.project) && <PauseButton trigger={trigger} />,
        },
      ]}
      empty={
        <Empty icon={CalendarClock} title="No triggers">
          An editor can add <code className="value">triggers</code> to a workflow, to start it on a schedule,
          for a webhook or for an event.
        </Empty>
      }
    />
  );
}
