import '../system.css';
import { Link, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { JsonObject } from '../../../src/workflow/json.ts';
import { findAction } from '../../api/actions.ts';
import { useAll } from '../../api/queries.ts';
import { Marked } from '../../forms/Marked.tsx';
import { NotFound } from '../../frame/dead-ends.tsx';
import { Entry, Muted, Tag } from '../../parts/cells.tsx';
import { Loaded } from '../../parts/Loaded.tsx';
import { Page, Section } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { Value } from '../../parts/Value.tsx';
import { type Field, fieldsOf } from './fields.ts';

function Meaning({ field }: { field: Field }): ReactNode {
  return (
    <>
      <Marked text={field.description ?? ''} />
      {field.default !== undefined && (
        <div className="note">
          Default: <Value value={field.default} />
        </div>
      )}
    </>
  );
}

function Fields({ title, schema }: { title: 'Inputs' | 'Outputs'; schema: JsonObject }): ReactNode {
  const nameOf = ({ name, type, isRequired }: Field): ReactNode => (
    <Entry
      title={<code className="value">{name}</code>}
      tags={title === 'Inputs' && isRequired && <Tag>Required</Tag>}
      note={type}
    />
  );
  return (
    <Section title={title}>
      <div className="reference">
        <Rows
          label={title}
          query={{ data: fieldsOf(schema), error: null }}
          keyOf={({ name }) => name}
          columns={[
            { title: 'Name and type', cell: nameOf },
            { title: 'Meaning', cell: (field) => <Meaning field={field} /> },
          ]}
          empty={<Muted>None that the action declares.</Muted>}
        />
      </div>
    </Section>
  );
}

export default function ActionPage(): ReactNode {
  const { id } = useParams({ from: '/information/actions/$id' });
  return (
    <Loaded query={useAll('GET actions')}>
      {(actions) => {
        const action = findAction(actions, id);
        if (!action) return <NotFound />;
        return (
          <Page
            title={action.id}
            above={
              <Link className="link" to="/information/actions">
                Actions
              </Link>
            }
            badge={action.runsCode && <Tag tone="notable">Runs code</Tag>}
            description={<Marked text={action.description} />}
          >
            <Fields title="Inputs" schema={action.input} />
            <Fields title="Outputs" schema={action.output} />
          </Page>
        );
      }}
    </Loaded>
  );
}
