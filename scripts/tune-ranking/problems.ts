import { pickRows } from '../../src/columns/pick-rows.ts';
import { sampleWithoutReplacement } from '../../src/math/random.ts';
import { createIndexRange } from '../../src/math/vectors.ts';
import { createSampler } from '../examples/sampler.ts';
import type { Population } from '../fit-calibration/population.ts';
import { decodeValues, LABEL_COLUMN, type SampledProblem } from '../fit-calibration/sample-problem.ts';

export interface RankingProblem extends SampledProblem {
  tableName: string;
  knownCount: number;
}

const MIN_CLASS_SIZE = 20;

/** Samples `maxRows` rows, and for each of `knownCounts` marks that many rows of the smallest class, or half of them. */
export function sampleProblems(population: Population, knownCounts: number[], maxRows: number): RankingProblem[] {
  const { name: tableName, columns, kinds } = population;
  const { uniform } = createSampler(tableName);
  const rows = sampleWithoutReplacement(createIndexRange(kinds.length), maxRows, uniform);
  const classes = Map.groupBy(rows.keys(), (index) => kinds[rows[index]]).values();
  const [positives] = classes
    .filter(({ length }) => length >= MIN_CLASS_SIZE)
    .toArray()
    .sort((a, b) => a.length - b.length);
  const markRows = (indices: Iterable<number>): Uint8Array => {
    const marks = new Uint8Array(rows.length);
    for (const index of indices) marks[index] = 1;
    return marks;
  };
  const features = Object.fromEntries(columns.map(({ name, column }) => [name, decodeValues(pickRows(column, rows))]));
  return knownCounts.map((knownCount) => {
    const count = Math.min(knownCount, positives.length >> 1);
    const known = sampleWithoutReplacement(Int32Array.from(positives), count, uniform);
    return {
      tableName,
      knownCount,
      table: { ...features, [LABEL_COLUMN]: markRows(known) },
      truth: markRows(positives),
    };
  });
}
