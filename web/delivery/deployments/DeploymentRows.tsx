import type { ComponentProps, ReactNode } from 'react';
import { Entry, Tag } from '../../parts/cells.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { Time } from '../../parts/time.tsx';
import { BuildLink, DeploymentLink } from '../shared/links.tsx';
import { DeploymentBadge } from '../shared/marks.tsx';
import type { Deployment } from '../shared/types.ts';

interface Props extends Pick<ComponentProps<typeof Rows<Deployment>>, 'query' | 'empty'> {
  of: 'build' | 'slot';
}

function Summary({ of: { id, slot, number, history } }: { of: Deployment }): ReactNode {
  return (
    <Entry
      title={<DeploymentLink id={id}>{`${slot} #${number}`}</DeploymentLink>}
      tags={history.some(({ type }) => type === 'override') && <Tag tone="notable">Overridden</Tag>}
    />
  );
}

export function DeploymentRows({ of, ...rows }: Props): ReactNode {
  return (
    <Rows
      label="Deployments"
      {...rows}
      keyOf={({ id }) => id}
      columns={[
        { title: 'Deployment', width: '25%', cell: (one) => <Summary of={one} /> },
        of === 'slot' && {
          title: 'Build',
          cell: (one) => (
            <Entry title={<BuildLink of={one} />} tags={<span className="note">{one.branch}</span>} />
          ),
        },
        { title: 'Status', cell: ({ status }) => <DeploymentBadge status={status} /> },
        { title: 'By', width: '15%', minor: true, cell: ({ history }) => history[0]?.actor },
        { title: 'Created', width: '15%', minor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
    />
  );
}
