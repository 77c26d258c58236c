// A bottom-k sketch of a table's unlabeled rows. Two sketches give the fraction of rows that one export added to another,
// which equal row counts would hide.
import { openCachedBlock } from '../../columns/cached-block.ts';
import { UNLABELED } from '../../labels/label-counts.ts';
import { readLabels } from '../../labels/label-rule.ts';
import { computeFingerprints, type FingerprintTask, readLossless } from '../sheet/fingerprint.ts';

/** The smallest distinct fingerprints, ascending, each with its number of rows. */
export type Sketch = [fingerprint: number, rowCount: number][];

/** A table with fewer distinct rows is compared exactly. In a larger one, 0.1% of new rows are 8 entries. */
const SKETCH_SIZE = 8_192;

/** A worker task. Fingerprints above `maxFingerprint` can no longer enter the table's sketch. */
export async function sketchBlock(
  task: Omit<FingerprintTask, 'targets'> & { maxFingerprint: number },
): Promise<Sketch> {
  using reader = await openCachedBlock(task.block);
  const labels = await readLabels(reader, task.labelling);
  const fingerprints = computeFingerprints(await readLossless(reader, task.fields), reader.rows)
    .filter((fingerprint, row) => fingerprint <= task.maxFingerprint && labels[row] === UNLABELED)
    .sort();
  const sketch: Sketch = [];
  for (const fingerprint of fingerprints) if (!addRows(sketch, fingerprint, 1)) break;
  return sketch;
}

/** `fingerprint` is at least the last in `sketch`. Returns false if the sketch is full. */
function addRows(sketch: Sketch, fingerprint: number, rowCount: number): boolean {
  const last = sketch.at(-1);
  if (last?.[0] === fingerprint) last[1] += rowCount;
  else if (sketch.length < SKETCH_SIZE) sketch.push([fingerprint, rowCount]);
  else return false;
  return true;
}

export function mergeSketches(first: Sketch, second: Sketch): Sketch {
  const merged: Sketch = [];
  for (const [fingerprint, rowCount] of [...first, ...second].sort(([a], [b]) => a - b))
    if (!addRows(merged, fingerprint, rowCount)) break;
  return merged;
}

/** `sketch` holds every row of its table whose fingerprint is at most this. */
export function getSketchLimit(sketch: Sketch): number {
  return sketch[SKETCH_SIZE - 1]?.[0] ?? Infinity;
}

function countRows(sketch: Sketch): number {
  return sketch.reduce((sum, [, rowCount]) => sum + rowCount, 0);
}

export function computeDistinctFraction(sketch: Sketch): number {
  return sketch.length > 0 ? sketch.length / countRows(sketch) : 1;
}

/** The fraction of the rows of `present` that `earlier` lacks. It is exactly 0 if rows were only removed or reordered. */
export function estimateAddedFraction(earlier: Sketch, present: Sketch): number {
  const [earlierCounts, limit] = [new Map(earlier), getSketchLimit(earlier)];
  const compared = present.filter(([fingerprint]) => fingerprint <= limit);
  const addedCount = compared.reduce(
    (sum, [fingerprint, rowCount]) => sum + Math.max(0, rowCount - (earlierCounts.get(fingerprint) ?? 0)),
    0,
  );
  return compared.length > 0 ? addedCount / countRows(compared) : 1;
}
