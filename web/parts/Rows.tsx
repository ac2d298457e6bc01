import { Button, Center, Paper, Table, VisuallyHidden } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Pages } from '../api/queries.ts';
import { Loaded } from './Loaded.tsx';

const ROWS_AT_A_TIME = 100;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** To line up with the tables around it. */
  width?: string;
  /** Left out on a phone. */
  minor?: boolean;
  /** Buttons: at the right, without a visible title. */
  actions?: boolean;
}

interface Props<Row> {
  label: string;
  query: Pick<Pages<Row>, 'data' | 'error'> & Partial<Pages<Row>>;
  columns: (Column<Row> | false)[];
  keyOf: (row: Row) => string;
  empty: ReactNode;
}

export function More({ query: { more, isLoadingMore } }: { query: Partial<Pages<unknown>> }): ReactNode {
  return (
    more && (
      <Center>
        <Button variant="default" onClick={more} loading={isLoadingMore}>
          Show more
        </Button>
      </Center>
    )
  );
}

/** A list from the server, as a table. One that came whole is also shown in parts, since drawing it takes long. */
export function Rows<Row>({ label, query, columns: given, keyOf, empty }: Props<Row>): ReactNode {
  const columns = given.filter((column) => column !== false);
  const [count, setCount] = useState(ROWS_AT_A_TIME);
  const shown = 'more' in query ? Infinity : count;
  const marks = ({ minor, actions }: Column<Row>): object => ({
    'data-minor': minor,
    'data-actions': actions,
  });
  return (
    <Loaded query={query}>
      {(rows) =>
        rows.length === 0 ? (
          empty
        ) : (
          <>
            <Paper withBorder className="rows" tabIndex={0} role="group" aria-label={label}>
              <Table highlightOnHover verticalSpacing="xs" horizontalSpacing="md" aria-label={label}>
                <thead>
                  <Table.Tr>
                    {columns.map((column) => (
                      <Table.Th key={column.title} w={column.width} {...marks(column)}>
                        {column.actions ? <VisuallyHidden>{column.title}</VisuallyHidden> : column.title}
                      </Table.Th>
                    ))}
                  </Table.Tr>
                </thead>
                <Table.Tbody>
                  {rows.slice(0, shown).map((row) => (
                    <Table.Tr key={keyOf(row)}>
                      {columns.map((column) => (
                        <Table.Td key={column.title} {...marks(column)}>
                          {column.cell(row)}
                        </Table.Td>
                      ))}
                    </Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
            </Paper>
            <More query={rows.length > shown ? { more: () => setCount(count + ROWS_AT_A_TIME) } : query} />
          </>
        )
      }
    </Loaded>
  );
}
