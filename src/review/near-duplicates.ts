import type { Column, TextColumn } from '../columns/column.ts';
import { encodeTable } from '../features/encode-table.ts';
import { computeFeatureOffsets, countFieldFeatures } from '../features/encoding.ts';
import type { FitResult } from '../fitting/fit-model.ts';
import { getFeatureColumn } from '../learners/features.ts';
import { foldText } from '../learners/text/fold-text.ts';
import { mean } from '../math/statistics.ts';
import { NEAR_DUPLICATES } from './parameters.ts';
import type { NearDuplicateTest } from './samplers/greedy.ts';

const { maxRelativeDistance, pairCount, minWordOverlap } = NEAR_DUPLICATES;

export function createNearDuplicateTest({ set, model }: Pick<FitResult, 'set' | 'model'>): NearDuplicateTest {
  const columnsByName = new Map(set.columns.map(({ name, column }) => [name, column]));
  const columns = model.fields.map(({ name }) => columnsByName.get(name) as Column);
  const features = encodeTable(model.encoding, columns, set.rows.length);
  // Token features are little more than a score, so text fields are compared by their values instead.
  const vectors = computeFeatureOffsets(model.encoding).flatMap((offset, fieldIndex) => {
    const field = model.encoding[fieldIndex];
    const length = field.kind === 'tokens' ? 0 : countFieldFeatures(field);
    return Array.from({ length }, (_, featureIndex) => getFeatureColumn(features, offset + featureIndex));
  });
  /** The L1 distance, or a partial sum once that exceeds `limit`. */
  const computeDistance = (a: number, b: number, limit: number): number => {
    let sum = 0;
    for (let i = 0; i < vectors.length && sum <= limit; i++) sum += Math.abs(vectors[i][a] - vectors[i][b]);
    return sum;
  };
  const rows = Array.from({ length: pairCount }, (_, pair) => Math.floor((pair * features.rows) / (2 * pairCount)));
  const distances = rows.map((row) => computeDistance(row, row + (features.rows >> 1), Infinity));
  const radius = maxRelativeDistance * mean(distances);
  const textTests = model.encoding.flatMap((field, fieldIndex) =>
    field.kind === 'tokens'
      ? createTextTest(columns[fieldIndex] as TextColumn, ['words', 'prose'].includes(field.style))
      : [],
  );
  return (a, b) => computeDistance(a, b, radius) <= radius && textTests.every((isMatch) => isMatch(a, b));
}

/** Identifiers must be equal. Prose must share `minWordOverlap` of its words, ignoring numbers. */
function createTextTest({ codes, dictionary }: TextColumn, isProse: boolean): NearDuplicateTest {
  const cache = new Map<number, Set<string>>();
  const splitWords = (code: number): Set<string> => new Set(foldText(dictionary[code]).match(/\p{L}+/gu));
  return (a, b) => {
    if (!isProse || codes[a] === codes[b] || codes[a] < 0 || codes[b] < 0) return codes[a] === codes[b];
    const [first, second] = [a, b].map((row) => cache.getOrInsertComputed(codes[row], splitWords));
    return first.intersection(second).size >= minWordOverlap * Math.max(1, first.size, second.size);
  };
}
