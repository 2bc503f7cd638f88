import type { ComponentChildren, VNode } from 'preact';
import type { Paged } from '../loading.js';
import { Button } from './fields.js';
import { Shown } from './layout.js';
import { Await } from './states.js';

export type Columns<Row> = Record<string, (row: Row) => ComponentChildren>;

/** A row keeps its open dialog when the rows around it come and go. */
function keyOf(row: unknown): string | undefined {
  const { id, name, namespace = '', user_id = '' } = row as Record<string, string | undefined>;
  return id ?? (name && `${namespace}/${name}/${user_id}`);
}

/** A text of more characters than this needs more than half of a phone's width. */
const SHORT = 20;

/** On a narrow screen each row becomes a card, whose cells take their labels from `data-label`. */
export function Table<Row>({ rows, columns }: { rows: Row[]; columns: Columns<Row> }): VNode {
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((label) => (
            <th key={label} scope="col">
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={keyOf(row) ?? index}>
            {Object.entries(columns).map(([label, cell]) => {
              const content = cell(row) ?? undefined;
              return (
                <td
                  key={label}
                  data-label={label}
                  class={typeof content === 'string' && content.length > SHORT ? 'long' : undefined}
                >
                  {content !== undefined && <Shown>{content}</Shown>}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function PagedTable<Row>(props: { paged: Paged<Row>; columns: Columns<Row>; empty: VNode }): VNode {
  const { paged, columns, empty } = props;
  return (
    <>
      <Await loaded={paged}>
        {(rows) => (rows.length === 0 ? empty : <Table rows={rows} columns={columns} />)}
      </Await>
      {paged.more && <Button onClick={paged.more}>Show more</Button>}
    </>
  );
}
