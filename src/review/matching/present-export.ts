import { createHash } from 'node:crypto';
import { GROUPING } from '../../features/parameters.ts';
import { type Context, mapBlocks } from '../../pool/map-blocks.ts';
import type { Field } from '../../table/source.ts';
import { type ReviewedInput, selectFields } from '../sheet/reviewed-input.ts';
import type { ExportRecord } from '../store/exports.ts';
import {
  computeDistinctFraction,
  estimateAddedFraction,
  getSketchLimit,
  mergeSketches,
  type Sketch,
} from './sketch.ts';

/** The sketches of each open input, by their column names. Sheets and rounds share them. */
const sketchCache = new WeakMap<ReviewedInput, Map<string, Sketch>>();

async function getSketch(input: ReviewedInput, fields: Field[], context: Context): Promise<Sketch> {
  const [cache, key] = [sketchCache.getOrInsert(input, new Map()), JSON.stringify(fields.map(({ name }) => name))];
  const cached = cache.get(key);
  if (cached) return cached;
  let sketch: Sketch = [];
  const results = mapBlocks(context, 'sampling', input.blocks, ({ block, labelling }) =>
    context.pool.run('sketchBlock', { block, labelling, fields, maxFingerprint: getSketchLimit(sketch) }),
  );
  for await (const [part] of results) sketch = mergeSketches(sketch, part);
  cache.set(key, sketch);
  return sketch;
}

/** Scans the input for the record that a store keeps of it. */
export async function describeExport(input: ReviewedInput, context: Context): Promise<ExportRecord> {
  const { id: idFields, content = [] } = Object.groupBy(input.fields, ({ name }) =>
    name === input.id ? 'id' : 'content',
  );
  const idSketch = idFields && (await getSketch(input, idFields, context));
  const hasUniqueIds = idSketch && computeDistinctFraction(idSketch) >= GROUPING.maxDistinctIdFraction;
  const fields = hasUniqueIds ? idFields : input.fields;
  const sketch = await getSketch(input, fields, context);
  const hasCopies = computeDistinctFraction(await getSketch(input, content, context)) < 1;
  const sketchColumns = fields.map(({ name }) => name);
  const version =
    input.version ??
    createHash('sha256')
      .update(JSON.stringify([input.rows, hasCopies, sketchColumns, sketch]))
      .digest('hex');
  return { name: input.name, rowCount: input.rows, version, hasCopies, sketchColumns, sketch };
}

/** The fraction of the present unlabeled rows that `earlier` lacked. It is 1 if the exports can't be compared. */
export async function measureAddedFraction(
  earlier: ExportRecord,
  present: ExportRecord,
  input: ReviewedInput,
  context: Context,
): Promise<number> {
  const fields = selectFields(input, earlier.sketchColumns);
  if (fields.length < earlier.sketchColumns.length) return 1;
  const hasSameColumns = new Set(earlier.sketchColumns).symmetricDifference(new Set(present.sketchColumns)).size === 0;
  return estimateAddedFraction(
    earlier.sketch,
    hasSameColumns ? present.sketch : await getSketch(input, fields, context),
  );
}
