import type { ReactNode } from 'react';
import { Muted } from '../../parts/cells.tsx';
import { Time } from '../../parts/time.tsx';
import { Facts } from '../../parts/Value.tsx';
import { BuildLink } from '../shared/links.tsx';
import { LatestDeployment } from '../shared/marks.tsx';
import type { Slot } from '../shared/types.ts';

/** What a slot runs, and its latest deployment. */
export function SlotState({ slot: { current, deployed } }: { slot: Slot }): ReactNode {
  const running = deployed && (
    <>
      <BuildLink of={deployed} />{' '}
      <span className="note">
        from {deployed.branch}, <Time at={deployed.finishedAt!} />
      </span>
    </>
  );
  const latest = current && <LatestDeployment of={current} />;
  return (
    <Facts
      facts={[
        ['Runs', running ?? <Muted>Nothing yet</Muted>],
        ['Latest', latest],
      ]}
    />
  );
}
