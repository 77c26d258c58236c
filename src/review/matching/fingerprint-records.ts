import type { NamedColumn } from '../../columns/column.ts';
import type { Field } from '../../table/source.ts';
import { computeFingerprints } from '../sheet/fingerprint.ts';
import type { QueryRecord } from '../store/queries.ts';

/** The fingerprints of the `records`' texts in `fields`, as the input's rows with those values have them. */
export function fingerprintRecords(
  records: Pick<QueryRecord, 'values'>[],
  fields: Field[],
  isExact = false,
): Float64Array {
  const columns = fields.map(({ name }): NamedColumn => {
    const dictionary = records.map(({ values }) => values.texts.get(name) ?? '');
    const codes = Int32Array.from(dictionary, (text, index) => (text ? index : -1));
    return { name, column: { kind: 'text', codes, dictionary } };
  });
  return computeFingerprints(columns, records.length, isExact);
}
