import { Checkbox, Input, NativeSelect, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Condition } from '../../../src/workflow/format/fields.ts';
import { LINK_OUTCOMES, type LinkOutcome } from '../../../src/workflow/status.ts';
import { readLoosely, useDraft, writeLoosely } from '../../forms/field.ts';
import { LinkSample } from '../../graph/Lines.tsx';
import { kindOfLink, LINK_KINDS, type LinkKind, OPERATORS, type Rule } from '../../graph/link-kinds.ts';

interface Props {
  rule: Rule;
  onChange: (rule: Rule) => void;
}

function ConditionFields({ rule, when, onChange }: Props & { when: Condition }): ReactNode {
  const { artifact, output, ...comparison } = when;
  const [subject, name] = output === undefined ? ['artifact', artifact] : ['output', output];
  const [expected, setExpected] = useDraft(when.value, writeLoosely);
  const change = (next: Condition): void => onChange({ ...rule, when: next });
  return (
    <div className="condition-fields">
      <NativeSelect
        label="Trigger"
        data={LINK_OUTCOMES.map((value) => ({ value, label: LINK_KINDS[value].title }))}
        value={rule.outcome}
        onChange={({ target }) => onChange({ ...rule, outcome: target.value as LinkOutcome })}
      />
      <NativeSelect
        label="Tests"
        data={[
          { value: 'artifact', label: 'An artifact' },
          { value: 'output', label: 'An output' },
        ]}
        value={subject}
        onChange={({ target }) => change({ [target.value]: name, ...comparison })}
      />
      <TextInput
        label={subject === 'artifact' ? 'Artifact key' : 'Output path'}
        required
        value={name}
        onChange={({ target }) => change({ [subject]: target.value, ...comparison })}
      />
      <NativeSelect
        label="Operator"
        data={Object.entries(OPERATORS).map(([value, label]) => ({ value, label }))}
        value={when.operator ?? 'eq'}
        onChange={({ target }) => change({ ...when, operator: target.value as Condition['operator'] })}
      />
      <TextInput
        label="Expected value"
        value={expected}
        onChange={({ target }) => {
          setExpected(target.value, readLoosely(target.value));
          change({ ...when, value: readLoosely(target.value) });
        }}
      />
      <Input.Description>
        The expected value is JSON, such as true or 3, or else text. A missing key never matches.
      </Input.Description>
    </div>
  );
}

/** When a link fires. The wizard and the link's own dialog share it. */
export function LinkFields({ rule, onChange }: Props): ReactNode {
  const { handles } = rule;
  const choose = (kind: LinkKind): void =>
    onChange(
      kind === 'condition'
        ? { outcome: 'success', when: { artifact: '', value: '' }, handles }
        : { outcome: kind, handles },
    );
  return (
    <>
      <Input.Wrapper label="Kind of link" labelElement="div" role="radiogroup" aria-label="Kind of link">
        <div className="choices" data-of="kinds">
          {(Object.keys(LINK_KINDS) as LinkKind[]).map((kind) => (
            <label key={kind} className="choice" data-kind={kind}>
              <input
                type="radio"
                name="kind"
                data-autofocus={kind === kindOfLink(rule) ? true : undefined}
                checked={kind === kindOfLink(rule)}
                onChange={() => choose(kind)}
              />
              <LinkSample kind={kind} />
              <b>{LINK_KINDS[kind].title}</b>
            </label>
          ))}
        </div>
      </Input.Wrapper>
      {rule.when && <ConditionFields rule={rule} when={rule.when} onChange={onChange} />}
      <Checkbox
        label="Handles a failure"
        description="When this link fires from a failed step, that failure does not fail the run"
        checked={handles}
        onChange={({ target }) => onChange({ ...rule, handles: target.checked })}
      />
    </>
  );
}
