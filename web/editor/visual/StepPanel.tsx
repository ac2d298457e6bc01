import { ActionIcon, Input, NativeSelect, TextInput, Tooltip } from '@mantine/core';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { pathOf, type StepNode } from '../../../src/workflow/graph.ts';
import { findAction } from '../../api/actions.ts';
import { AddButton } from '../../forms/MapField.tsx';
import { LinkSample } from '../../graph/Lines.tsx';
import { describeLink, kindOfLink } from '../../graph/link-kinds.ts';
import { ActionSymbol } from '../../graph/StepCard.tsx';
import { useDraftState, useEditor } from '../context.ts';
import { idProblem, removeStep, renameStep, setStep, stepAt, withAction } from '../model/steps.ts';
import { errorsBelow, useProblems } from '../problems.ts';
import type { Dialog } from './Dialogs.tsx';
import { Panel } from './Panel.tsx';
import { StepFields } from './StepFields.tsx';

interface Props {
  node: StepNode;
  onSelect: (id: string | undefined) => void;
  onOpen: (dialog: Dialog) => void;
}

/** An id applies once it is finished: on the way, it could pass through one that something else refers to. */
function IdField({
  node,
  onSelect,
  error,
}: Omit<Props, 'onOpen'> & { error: string | undefined }): ReactNode {
  const { draft } = useEditor();
  const [typed, setTyped] = useState<string>();
  const problem = typed === undefined ? undefined : idProblem(draft.state.graph, typed, node.id);

  function finish(): void {
    if (typed === undefined || problem) return;
    draft.edit((data, graph) => renameStep(data, graph, node, typed));
    onSelect(typed);
    setTyped(undefined);
  }

  return (
    <TextInput
      label="ID"
      error={problem ?? error}
      value={typed ?? node.id}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={finish}
      onKeyDown={({ key }) => key === 'Enter' && finish()}
    />
  );
}

function Parents({
  node,
  onOpen,
  error,
}: Omit<Props, 'onSelect'> & { error: string | undefined }): ReactNode {
  return (
    <Input.Wrapper label="Runs after" labelElement="div" role="group" aria-label="Runs after" error={error}>
      {node.incoming.map((link, index) => (
        <button
          key={index}
          type="button"
          className="parent-link"
          onClick={() => onOpen({ child: node, link })}
        >
          <LinkSample kind={kindOfLink(link)} />
          <b>{link.parent.id}</b> <span className="clipped muted">{describeLink(link)}</span>
        </button>
      ))}
      <AddButton to="Runs after" onClick={() => onOpen({ child: node })} />
    </Input.Wrapper>
  );
}

export function StepPanel({ node, onSelect, onOpen }: Props): ReactNode {
  const { draft, actions } = useEditor();
  const [data, graph] = [useDraftState('data'), useDraftState('graph')];
  const errorAt = errorsBelow(useProblems().problems, pathOf(graph, node));
  const step = stepAt(data, graph, node);
  const action = findAction(actions, node.step.action)?.id ?? node.step.action;

  function changeAction(id: string): void {
    draft.edit((now) => setStep(now, graph, node, withAction(step, findAction(actions, id)!)));
  }

  const remove = (
    <Tooltip label="Delete step">
      <ActionIcon
        variant="subtle"
        color="gray"
        aria-label="Delete step"
        onClick={() => draft.edit((now) => removeStep(now, graph, node))}
      >
        <Trash2 />
      </ActionIcon>
    </Tooltip>
  );
  return (
    <Panel
      title={`Step ${node.id}`}
      icon={<ActionSymbol action={action} />}
      action={remove}
      onClose={() => onSelect(undefined)}
    >
      <StepFields
        step={step}
        onChange={(next) => draft.type((now) => setStep(now, graph, node, next))}
        errorAt={errorAt}
        idField={<IdField node={node} onSelect={onSelect} error={errorAt('id')} />}
      >
        <Parents node={node} onOpen={onOpen} error={errorAt('after')} />
        <NativeSelect
          label="Action"
          data={[...new Set([...actions.map(({ id }) => id), action])]}
          error={errorAt('action')}
          value={action}
          onChange={({ target }) => changeAction(target.value)}
        />
      </StepFields>
    </Panel>
  );
}
