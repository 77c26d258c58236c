import type { Column } from '../../src/columns/column.ts';
import { pickRows } from '../../src/columns/pick-rows.ts';
import { sampleWithoutReplacement } from '../../src/math/random.ts';
import { concatRows, createIndexRange } from '../../src/math/vectors.ts';
import type { Sampler } from '../examples/sampler.ts';
import type { Population } from './population.ts';

/** A `table` whose `LABEL_COLUMN` marks a uniform sample of a class. `truth` marks all rows of that class. */
export interface SampledProblem {
  table: Record<string, Float32Array | Float64Array | Uint8Array | (string | null)[]>;
  truth: Uint8Array;
}

export const LABEL_COLUMN = 'is known';

// The distribution of problems, chosen by hand.
const ZERO_HIDDEN_PROBABILITY = 0.08;
const PREVALENCE = { min: 0.0003, max: 0.7, minHiddenCount: 3 };
const KNOWN_COUNT = { min: 6, max: 600 };
const UNLABELED_COUNT = { min: 200, max: 200_000 };
/** A subset of the columns increases the classes' overlap. `maxCount` only saves time. */
const COLUMNS = { keepAllProbability: 0.6, minFraction: 0.15, fractionRange: 0.5, maxCount: 100 };
const MIN_CLASS_SIZE = 100;

/** Samples the class, the columns and the sizes. Sizes and prevalences are log-uniform, within the available rows. */
export function sampleProblem({ columns, kinds }: Population, random: Sampler): SampledProblem {
  const { uniform } = random;
  const sampleLogUniform = (min: number, max: number): number => min * (max / min) ** uniform();
  const positiveKinds = sampleClass(kinds, random);
  const [positives, negatives] = [true, false].map((isPositive) => {
    const rows = createIndexRange(kinds.length).filter((row) => positiveKinds.has(kinds[row]) === isPositive);
    return sampleWithoutReplacement(rows, rows.length, uniform);
  });
  const knownCount = Math.round(sampleLogUniform(KNOWN_COUNT.min, Math.min(KNOWN_COUNT.max, positives.length / 2)));
  const maxSize = Math.min(UNLABELED_COUNT.max, negatives.length);
  const size = Math.min(maxSize, sampleLogUniform(Math.max(UNLABELED_COUNT.min, maxSize / 20), 2 * maxSize));
  const minPrevalence = Math.max(PREVALENCE.min, PREVALENCE.minHiddenCount / size);
  const prevalence = uniform() < ZERO_HIDDEN_PROBABILITY ? 0 : sampleLogUniform(minPrevalence, PREVALENCE.max);
  const hiddenCount = Math.min(positives.length - knownCount, Math.round(prevalence * size));
  const negativeCount = Math.round(prevalence > 0 ? hiddenCount / prevalence - hiddenCount : size);
  const selected = concatRows([positives.subarray(0, knownCount + hiddenCount), negatives.subarray(0, negativeCount)]);
  const order = sampleWithoutReplacement(createIndexRange(selected.length), selected.length, uniform);
  const rows = order.map((index) => selected[index]);
  const fraction = uniform() < COLUMNS.keepAllProbability ? 1 : COLUMNS.minFraction + COLUMNS.fractionRange * uniform();
  const selectedColumns = [
    ...random.sampleWithoutReplacement(columns, Math.min(COLUMNS.maxCount, Math.max(2, columns.length * fraction))),
  ];
  return {
    table: {
      ...Object.fromEntries(selectedColumns.map(({ name, column }) => [name, decodeValues(pickRows(column, rows))])),
      [LABEL_COLUMN]: Uint8Array.from(order, (index) => Number(index < knownCount)),
    },
    truth: Uint8Array.from(order, (index) => Number(index < knownCount + hiddenCount)),
  };
}

/** One or more kinds that together have at least `MIN_CLASS_SIZE` rows, and at most two thirds of all rows. */
function sampleClass(kinds: Int32Array, { uniform, sampleWithoutReplacement: some }: Sampler): Set<number> {
  const rowsByKind = Map.groupBy(kinds, (kind) => kind);
  for (let attempt = 0; attempt < 1_000; attempt++) {
    const selected = some([...rowsByKind.keys()], 1 + Math.floor((uniform() * rowsByKind.size) / 1.5));
    const rowCount = [...selected].reduce((sum, kind) => sum + (rowsByKind.get(kind)?.length ?? 0), 0);
    if (rowCount >= MIN_CLASS_SIZE && rowCount <= (kinds.length * 2) / 3) return selected;
  }
  throw new Error(`no class has ${MIN_CLASS_SIZE} rows or more, and two thirds of the rows at most`);
}

export function decodeValues(column: Column): SampledProblem['table'][string] {
  return column.kind === 'number' ? column.values : Array.from(column.codes, (code) => column.dictionary[code] ?? null);
}
