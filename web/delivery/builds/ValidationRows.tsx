import { Select, Stack, Textarea } from '@mantine/core';
import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatDuration } from '../../../src/workflow/duration.ts';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { Entry, rowButton } from '../../parts/cells.tsx';
import type { FormState } from '../../parts/form-state.ts';
import { Rows } from '../../parts/Rows.tsx';
import { Time } from '../../parts/time.tsx';
import { FormButton } from '../shared/FormButton.tsx';
import { VALIDATION_LOOKS, ValidationBadge } from '../shared/marks.tsx';
import type { Validation } from '../shared/types.ts';

export function StatusFields({
  choice,
  text,
}: Pick<FormState<{ status: string; description: string }>, 'choice' | 'text'>): ReactNode {
  return (
    <>
      <Select label="Status" data={Object.keys(VALIDATION_LOOKS)} {...choice('status')} />
      <Textarea label="Description" autosize minRows={2} {...text('description')} />
    </>
  );
}

function NewStatus({ of: { id, stamp, number, status } }: { of: Validation }): ReactNode {
  return (
    <FormButton
      title={`New status of ${stamp} #${number}`}
      verb="Save"
      button={rowButton(Pencil, 'Change', `${stamp} #${number}`)}
      initial={{ status, description: '' }}
      save={(values) =>
        api('POST validations/:id/statuses', {
          params: { id: String(id) },
          body: { ...values, description: values.description || undefined },
        })
      }
    >
      {(form) => <StatusFields {...form} />}
    </FormButton>
  );
}

function History({ of: { history } }: { of: Validation }): ReactNode {
  return (
    <Stack gap={4}>
      {history.toReversed().map(({ status, description, actor, at }, index) => (
        <div key={index}>
          <div className="prose">{description}</div>
          <div className="note">
            {history.length > 1 ? `${status} by` : 'By'} {actor} <Time at={at} />
          </div>
        </div>
      ))}
    </Stack>
  );
}

interface Props {
  project: string;
  query: { data: Validation[]; error: null };
  empty: ReactNode;
}

export function ValidationRows({ project, ...rows }: Props): ReactNode {
  return (
    <Rows
      label="Validations"
      {...rows}
      keyOf={({ id }) => String(id)}
      columns={[
        {
          title: 'Stamp',
          width: '25%',
          cell: ({ stamp, number }) => (
            <Entry title={stamp} tags={number > 1 && <span className="note">#{number}</span>} />
          ),
        },
        { title: 'Status', cell: ({ status }) => <ValidationBadge status={status} /> },
        { title: 'History', cell: (one) => <History of={one} /> },
        rows.query.data.some(({ runTime }) => runTime !== null) && {
          title: 'Took',
          minor: true,
          cell: ({ runTime }) => runTime !== null && formatDuration(runTime * 1000),
        },
        useMe().may('launch', project) && {
          title: 'Change',
          actions: true,
          cell: (one) => <NewStatus of={one} />,
        },
      ]}
    />
  );
}
