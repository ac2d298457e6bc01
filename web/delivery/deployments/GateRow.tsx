import { Check, RotateCcw, ShieldCheck, ShieldOff, UserCheck, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api, sentence } from '../../api/client.ts';
import { Entry, rowButton } from '../../parts/cells.tsx';
import { ChangeButton } from '../../parts/ChangeButton.tsx';
import { RunLink } from '../../parts/links.tsx';
import { StatusBadge } from '../../parts/Status.tsx';
import { Time } from '../../parts/time.tsx';
import { RunProgress } from '../shared/marks.tsx';
import type { Deployment, Gate } from '../shared/types.ts';
import { RemarkButton } from './RemarkButton.tsx';
import { holds, isOpen } from './stages.ts';

interface Props {
  gate: Gate;
  deployment: Deployment;
}

const ICONS = { rule: ShieldCheck, approval: UserCheck, workflow: Workflow };

function Verdict({ gate: { type, passed, override, progress }, deployment }: Props): ReactNode {
  if (override) {
    return (
      <StatusBadge status="warning" icon={ShieldOff}>
        Overridden
      </StatusBadge>
    );
  }
  if (progress) return <RunProgress of={progress} />;
  if (passed) return <StatusBadge status="succeeded">Passed</StatusBadge>;
  if (type === 'workflow') return <StatusBadge status="pending">Not started</StatusBadge>;
  return type === 'approval' && isOpen(deployment.status) ? (
    <StatusBadge status="waiting" />
  ) : (
    <StatusBadge status="failed">Not met</StatusBadge>
  );
}

function Buttons({
  gate: { name: gate, type, description, progress },
  deployment: { id, project },
}: Props): ReactNode {
  const me = useMe();
  const params = { id };
  const isUnderWay = progress?.status === 'queued' || progress?.status === 'running';
  return (
    <div className="gate-buttons">
      {type === 'approval' && me.may('approve', project) && (
        <RemarkButton
          title={`Approve ${gate}`}
          verb="Approve"
          button={{ ...rowButton(Check, 'Approve', gate), variant: 'filled' }}
          explanation={description}
          asks="message"
          send={(message) =>
            api('POST deployments/:id/approve', { params, body: { gate, message: message || undefined } })
          }
        />
      )}
      {type === 'workflow' && !isUnderWay && me.may('launch', project) && (
        <ChangeButton
          {...rowButton(RotateCcw, progress ? 'Run again' : 'Run', gate)}
          action={() => api('POST deployments/:id/rerun', { params, body: { gate } })}
        />
      )}
      {me.may('manage', project) && (
        <RemarkButton
          title={`Override ${gate}?`}
          verb="Override"
          button={rowButton(ShieldOff, 'Override', gate)}
          danger
          explanation="The gate counts as passed, for this deployment only."
          asks="reason"
          send={(reason) => api('POST deployments/:id/override', { params, body: { gate, reason } })}
        />
      )}
    </div>
  );
}

export function GateRow({ gate, deployment }: Props): ReactNode {
  const { name, type, description, reason, override, progress } = gate;
  const trouble = type === 'rule' ? reason : progress?.error;
  return (
    <li className="gate" aria-label={name}>
      <Entry
        icon={ICONS[type]}
        title={progress?.run ? <RunLink id={progress.run}>{name}</RunLink> : name}
        tags={<Verdict gate={gate} deployment={deployment} />}
        note={description}
      >
        {trouble && <div className={override ? 'note prose' : 'mishap prose'}>{sentence(trouble)}</div>}
        {override && (
          <div className="note prose">
            Overridden by {override.actor} <Time at={override.at} />: {override.message}
          </div>
        )}
      </Entry>
      {holds(gate, deployment) && <Buttons gate={gate} deployment={deployment} />}
    </li>
  );
}
