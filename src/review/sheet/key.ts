/** Links a line of the file to a row of the input. docs/verdict-file.md gives the format. */
export interface RowKey {
  /** The line's one-based position in query order. */
  serial: number;
  /** The one-based row at the last match, or 0 if the row was not found. */
  row: number;
  /** A hash of the names of the columns that the fingerprint covers. */
  columns: string;
  fingerprint: number;
  /** The input's stamp when the row was last matched without a label. */
  stamp?: string;
}

export const FORMAT_VERSION = 1;

export function formatKey({ serial, row, columns, fingerprint, stamp }: RowKey): string {
  return [`v${FORMAT_VERSION}`, serial, row, columns, fingerprint.toString(36), ...(stamp ? [stamp] : [])].join('-');
}

/** The part of `key` that never changes, which identifies a line in the store and on the page. */
export function getKeyId({ serial, fingerprint }: RowKey): string {
  return `${serial}-${fingerprint}`;
}

export function parseVersion(text: string): number {
  return Number(/^v(\d+)-/i.exec(text)?.[1]);
}

export function parseKey(text: string): RowKey | undefined {
  const match = /^v1-(\d+)-(\d+)-(\w{6})-([a-z\d]{1,11})(?:-(\w{12}))?$/.exec(text.toLowerCase());
  if (!match) return undefined;
  const [, serial, row, columns, fingerprint, stamp] = match;
  return { serial: Number(serial), row: Number(row), columns, fingerprint: Number.parseInt(fingerprint, 36), stamp };
}

/** The form `1 in N` keeps a spreadsheet from rounding the number or giving it a decimal comma. */
export function formatInclusionProbability(probability: number): string {
  const inverse = Number((1 / probability).toPrecision(6));
  return inverse > 1 ? `1 in ${inverse}` : 'chosen';
}

export function parseInclusionProbability(text: string): number | undefined {
  if (text.toLowerCase() === 'chosen') return 1;
  const inverse = Number(/^1 in (.+)$/i.exec(text)?.[1].replace(',', '.'));
  return inverse >= 1 && inverse < Infinity ? 1 / inverse : undefined;
}
