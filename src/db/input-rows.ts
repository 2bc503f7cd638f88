// Hands many rows to one statement, as a binary array for each column. Neither side escapes or parses
// anything, and a column that no row sets costs nothing. As JSON, rows took Postgres longer to read than to store.

interface Encoding {
  arrayType: string;
  elementOid: number;
  /** Of one element. Text has none. */
  bytes?: number;
  write?(buffer: Buffer, value: number, offset: number): void;
  asText?(value: unknown): string;
}

const TEXT: Encoding = { arrayType: 'text[]', elementOid: 25 };

const ENCODINGS = {
  text: TEXT,
  /** Written as JSON text. */
  json: { ...TEXT, asText: (value) => JSON.stringify(value) },
  /** A list of names or ids, which hold no spaces. */
  words: { ...TEXT, asText: (value) => (value as string[]).join(' ') },
  boolean: { arrayType: 'bool[]', elementOid: 16, bytes: 1, write: (to, n, at) => to.writeUInt8(n, at) },
  int: { arrayType: 'int[]', elementOid: 23, bytes: 4, write: (to, n, at) => to.writeInt32BE(n, at) },
  float8: { arrayType: 'float8[]', elementOid: 701, bytes: 8, write: (to, n, at) => to.writeDoubleBE(n, at) },
} satisfies Record<string, Encoding>;

export type Columns = Readonly<Record<string, keyof typeof ENCODINGS>>;

export class InputRows {
  /** A query that gives the rows, in their order. */
  readonly sql: string;
  /** Its columns alone, for a query that sets rows from several lists side by side. */
  readonly columns: string;
  readonly nextParameter: number;
  private readonly positions: Map<string, number>;
  private readonly encodings: Encoding[];

  constructor(columns: Columns, firstParameter = 1) {
    const entries = Object.entries(columns);
    const selected = entries.map(([name, type], index) => {
      const element = `unnest($${firstParameter + index}::${ENCODINGS[type].arrayType})`;
      return `${type === 'words' ? `string_to_array(${element}, ' ')` : element} AS "${name}"`;
    });
    this.columns = selected.join(', ');
    this.sql = `SELECT ${this.columns}`;
    this.nextParameter = firstParameter + entries.length;
    this.positions = new Map(entries.map(([name], index) => [name, index]));
    this.encodings = entries.map(([, type]) => ENCODINGS[type]);
  }

  /** The parameters of `sql`. A field that is not a column is left out, and one that is missing is NULL. */
  values(rows: readonly object[]): (Buffer | null)[] {
    const columns: unknown[][] = [];
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as Record<string, unknown>;
      for (const name in row) {
        const value = row[name];
        const position = value === undefined || value === null ? undefined : this.positions.get(name);
        if (position === undefined) continue;
        columns[position] ??= new Array(rows.length).fill(null);
        columns[position][index] = value;
      }
    }
    return this.encodings.map((encoding, position) => {
      const column = columns[position];
      return column ? encodeArray(column, encoding) : null;
    });
  }
}

const HEADER_BYTES = 20;
const LENGTH_BYTES = 4;

/** The format is that of `array_recv`: a header, and then each element's length and bytes. */
function encodeArray(column: unknown[], { elementOid, bytes, write, asText }: Encoding): Buffer {
  const values = asText ? column.map((value) => (value === null ? null : asText(value))) : column;
  let size = HEADER_BYTES + LENGTH_BYTES * values.length;
  for (const value of values) if (value !== null) size += bytes ?? Buffer.byteLength(value as string);

  const buffer = Buffer.allocUnsafe(size);
  const [dimensions, mayHoldNulls, firstIndex] = [1, 1, 1];
  let offset = 0;
  for (const field of [dimensions, mayHoldNulls, elementOid, values.length, firstIndex])
    offset = buffer.writeInt32BE(field, offset);
  for (const value of values) {
    if (value === null) {
      offset = buffer.writeInt32BE(-1, offset);
      continue;
    }
    write?.(buffer, Number(value), offset + LENGTH_BYTES);
    const length = bytes ?? buffer.write(value as string, offset + LENGTH_BYTES);
    offset = buffer.writeInt32BE(length, offset) + length;
  }
  return buffer;
}
