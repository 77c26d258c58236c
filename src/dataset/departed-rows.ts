// Reviewed rows that have left the input. Their stored values are further blocks, which only training reads.
import { openCachedBlock } from '../columns/cached-block.ts';
import type { CountedBlock } from '../labels/count-labels.ts';
import { NEGATIVE } from '../labels/label-counts.ts';
import { type DepartedVerdict, ORIGIN, type RowValues, type Sample } from '../labels/sample.ts';
import { concatArrays } from '../math/vectors.ts';
import type { Field } from '../table/source.ts';

/** The blocks that hold `departed`, whose rows follow those of `blocks`, and `sample` with those rows. */
export async function appendDepartedRows(
  sample: Sample,
  blocks: CountedBlock[],
  departed: DepartedVerdict[],
  fields: Field[],
): Promise<{ sample: Sample; blocks: CountedBlock[] }> {
  if (departed.length === 0) return { sample, blocks };
  const rowCount = blocks.reduce((sum, { length }) => sum + length, 0);
  const rows = Float64Array.from(departed, (_, index) => rowCount + index);
  return {
    blocks: [...blocks, ...(await buildBlocks(departed, fields, rowCount))],
    sample: {
      ...sample,
      rows: concatArrays(Float64Array, [sample.rows, rows]),
      labels: concatArrays(Int16Array, [sample.labels, Int16Array.from(departed, ({ label }) => label)]),
      origins: Uint8Array.from([...sample.origins, ...departed.map(() => ORIGIN.departed)]),
      weights: concatArrays(Float32Array, [sample.weights, new Float32Array(rows.length).fill(1)]),
    },
  };
}

async function buildBlocks(departed: DepartedVerdict[], fields: Field[], firstRow: number): Promise<CountedBlock[]> {
  const { openMemory } = await import('../table/memory/open-memory.ts');
  const texts = fields.map(({ name }) => [name, departed.map(({ values }) => values.texts.get(name) || null)]);
  // The sample has these rows' labels. As negatives, they stay out of the passes' counts of unlabeled rows.
  const labelling = { rule: { constant: null }, labels: new Map([[null, NEGATIVE]]) };
  const blocks: CountedBlock[] = [];
  let start = 0;
  for (const block of (await openMemory(Object.fromEntries(texts))).blocks) {
    using reader = await openCachedBlock(block);
    const rows = departed.slice(start, start + reader.rows).map(({ values }) => values);
    const cached = { rowCount: rows.length, columns: collectNumbers(rows, fields) };
    blocks.push({
      block: { ...block, cached },
      firstRow: firstRow + start,
      length: rows.length,
      labelling,
      counts: [0, rows.length],
    });
    start += rows.length;
  }
  return blocks;
}

/** The columns of times and local notations. Their texts are not parsed again, since that depends on their export. */
function collectNumbers(rows: RowValues[], fields: Field[]): Map<string, Float64Array> {
  const readColumn = (name: string): Float64Array =>
    Float64Array.from(rows, ({ numbers, texts }) => numbers.get(name) ?? Number(texts.get(name) || Number.NaN));
  const names = fields.map(({ name }) => name).filter((name) => rows.some(({ numbers }) => numbers.has(name)));
  return new Map(names.map((name) => [name, readColumn(name)]));
}
