import { Ban, Check, CircleX, FastForward, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { ChangeButton } from '../../parts/ChangeButton.tsx';
import { pageButton } from '../shared/FormButton.tsx';
import type { Deployment } from '../shared/types.ts';
import { RemarkButton } from './RemarkButton.tsx';
import { isOpen } from './stages.ts';

export function Moves({
  deployment: { id, project, status },
  isHeld,
}: {
  deployment: Deployment;
  isHeld: boolean;
}): ReactNode {
  const me = useMe();
  if (!isOpen(status) || !me.may('launch', project)) return null;
  const move = (verb: 'start' | 'finish' | 'fail' | 'cancel', message?: string): Promise<unknown> =>
    api(`POST deployments/:id/${verb}`, { params: { id }, body: { message: message || undefined } });
  const isCandidate = status === 'CANDIDATE';
  return (
    <>
      <RemarkButton
        title="Cancel this deployment?"
        verb="Cancel the deployment"
        button={pageButton(Ban, 'Cancel')}
        danger
        explanation="Its workflows that are running go on."
        asks="message"
        send={(message) => move('cancel', message)}
      />
      {!isCandidate && (
        <RemarkButton
          title="Mark this deployment as failed?"
          verb="Mark as failed"
          button={pageButton(CircleX, 'Fail')}
          danger
          explanation="The slot's workflows on FAILED are set off."
          asks="message"
          send={(message) => move('fail', message)}
        />
      )}
      {me.may('manage', project) && (
        <RemarkButton
          title="Force this deployment?"
          verb="Mark as done"
          button={pageButton(FastForward, 'Force')}
          danger
          explanation="It is done at once, whatever its gates say."
          asks="reason"
          send={(reason) => api('POST deployments/:id/force', { params: { id }, body: { reason } })}
        />
      )}
      <ChangeButton
        {...(isCandidate ? pageButton(Play, 'Start', true) : pageButton(Check, 'Finish', true))}
        disabled={isHeld}
        action={() => move(isCandidate ? 'start' : 'finish')}
      />
    </>
  );
}
