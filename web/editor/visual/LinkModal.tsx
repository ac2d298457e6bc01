import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { Link, StepNode } from '../../../src/workflow/graph.ts';
import type { Rule } from '../../graph/link-kinds.ts';
import { useEditor } from '../context.ts';
import type { Change } from '../draft.ts';
import { addLink, defaultRule, linkProblem, replaceLink, writeLink } from '../model/links.ts';
import { LinkFields } from './LinkFields.tsx';
import { ParentSelect } from './ParentSelect.tsx';

interface Props {
  child: StepNode;
  parent?: StepNode;
  /** The link to change. Without one, a link is added. */
  link?: Link;
  onClose: () => void;
}

export function LinkModal({ child, link, onClose, ...given }: Props): ReactNode {
  const { draft } = useEditor();
  const { data, graph } = draft.state;
  const [parent, setParent] = useState(link?.parent ?? given.parent);
  const [rule, setRule] = useState<Rule>(() => link ?? defaultRule(data, graph));
  const problem = parent && parent !== link?.parent ? linkProblem(parent, child) : undefined;

  function finish(change: Change): void {
    draft.edit(change);
    onClose();
  }

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!parent || problem) return;
    const entry = writeLink(parent.id, rule);
    finish((now) => (link ? replaceLink(now, graph, link, entry) : addLink(now, graph, child, entry)));
  }

  return (
    <Modal opened onClose={onClose} size="lg" title={`${link ? 'Link' : 'New link'} to ${child.id}`}>
      <Stack component="form" onSubmit={submit}>
        <ParentSelect
          among={graph.sections[child.section].filter((node) => node !== child)}
          value={parent}
          onChange={setParent}
          error={problem}
        />
        <LinkFields rule={rule} onChange={setRule} />
        <Group justify="flex-end" gap="sm">
          {link && (
            <Button
              variant="default"
              c="var(--red)"
              mr="auto"
              onClick={() => finish((now) => replaceLink(now, graph, link))}
            >
              Delete link
            </Button>
          )}
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit">{link ? 'Apply' : 'Add link'}</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
