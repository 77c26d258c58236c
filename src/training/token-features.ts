// Connects the text learner to the training data.
import type { Column } from '../columns/column.ts';
import {
  computeFeatureOffsets,
  countEncodedFeatures,
  countUnsupervisedFeatures,
  type FieldEncoding,
  mapTokenWeights,
} from '../features/encoding.ts';
import { listTokenInputs, type TokenInput } from '../features/token-inputs.ts';
import type { WorkingSet } from '../labels/working-set.ts';
import { type Features, getFeatureColumn } from '../learners/features.ts';
import { hashInteger, MAX_TOKENIZED_LENGTH } from '../learners/text/tokenize.ts';
import type { TokenWeights } from '../learners/text/types.ts';
import { copyToSharedMemory } from '../math/shared-array.ts';
import { createIndexRange } from '../math/vectors.ts';
import type { Engine } from './engine.ts';
import type { TrainingData } from './training-data.ts';

/** Returns each input with token weights, the `index` of its field, and the `featureIndex` of its first feature. */
function findTokenFields(encoding: FieldEncoding[]): (TokenInput & { index: number; featureIndex: number })[] {
  const offsets = computeFeatureOffsets(encoding);
  return encoding.flatMap((field, index) =>
    listTokenInputs(encoding, index).map((input, slot) => ({
      ...input,
      index,
      featureIndex: offsets[index] + countUnsupervisedFeatures(field) + slot * input.model.biases.length,
    })),
  );
}

/** Counts the per-fold token features, which are stored after the encoded features. */
export function countFoldFeatures(encoding: FieldEncoding[], classCount: number, foldCount: number): number {
  return findTokenFields(encoding).length * classCount * foldCount;
}

/** Estimates the 32-bit values per row that fitting the token weights needs, in addition to the features. */
export function estimateTokenMemory(encoding: FieldEncoding[], set: WorkingSet, foldCount: number): number {
  const textNames = new Set(encoding.flatMap(({ kind, name }) => (kind === 'tokens' ? name : [])));
  let characterCount = 0;
  for (const { name, column } of set.columns) {
    if (column.kind !== 'text' || !textNames.has(name)) continue;
    for (const code of column.codes)
      characterCount += Math.min(column.dictionary[code]?.length ?? 0, MAX_TOKENIZED_LENGTH);
  }
  return (2 * characterCount) / set.labels.length + 3 * countFoldFeatures(encoding, set.classes.length, foldCount);
}

/** Fills the unfitted token features with a hash of each value, so that rows that differ there are not duplicates. */
export function writeValueHashes(features: Features, encoding: FieldEncoding[], columns: Column[]): void {
  for (const { index, featureIndex } of findTokenFields(encoding)) {
    const column = columns[index];
    const hashes = getFeatureColumn(features, featureIndex);
    if (column.kind === 'text') hashes.set(column.codes);
    else for (let row = 0; row < hashes.length; row++) hashes[row] = hashInteger(column.values[row], 0);
  }
}

/** Cross-fits the token weights in the folds of `data`, and writes the token features into `data.features`. */
export async function fitTokenFeatures(
  data: TrainingData,
  encoding: FieldEncoding[],
  columns: Column[],
  rowWeights: Float32Array,
  engine: Engine,
): Promise<{ data: TrainingData; encoding: FieldEncoding[] }> {
  const tokenFields = findTokenFields(encoding);
  if (tokenFields.length === 0) return { data, encoding };
  const { features, labels, folds, foldCount, classes: classCount } = data;
  const results = await engine.pool.run('fitTokenWeights', {
    specs: tokenFields.map(({ spec }) => spec),
    columns: tokenFields.map(({ read }) => read(columns)),
    seed: engine.generateSeed(),
    ...{ labels, rowWeights, folds, foldCount, classCount },
  });
  const meanOffset = foldCount * classCount * features.rows;
  const foldIndices = Array.from({ length: foldCount }, () => copyToSharedMemory(features.columnIndices));
  const coefficients = Array.from({ length: classCount }, () => new Float32Array(features.columnIndices.length));
  const models = results.values().map(({ model }) => model);
  const fittedEncoding = encoding.map((field) => mapTokenWeights(field, () => models.next().value as TokenWeights));
  let nextIndex = countEncodedFeatures(encoding);
  for (const [i, { spec, featureIndex }] of tokenFields.entries()) {
    const { features: tokenFeatures, scoreRanges } = results[i];
    features.values.set(tokenFeatures.subarray(meanOffset), featureIndex * features.rows);
    features.values.set(tokenFeatures.subarray(0, meanOffset), nextIndex * features.rows);
    for (const indices of foldIndices) for (let k = 0; k < classCount; k++) indices[featureIndex + k] = nextIndex++;
    if (spec.kind === 'time') continue;
    for (let k = 0; k < classCount; k++) coefficients[k][featureIndex + k] = scoreRanges[k];
  }
  const tokenIndices = createIndexRange(features.columnIndices.length).filter(
    (index) => foldIndices[0][index] !== index,
  );
  const hasLinearModel = tokenFields.some(({ spec }) => spec.kind !== 'time');
  const proseCount = encoding.filter((field) => field.kind === 'tokens' && field.style === 'prose').length;
  const fittedData: TrainingData = {
    ...data,
    targetEncoded: {
      featureIndices: tokenIndices,
      columnMaps: foldIndices,
      tokenModelWeights: hasLinearModel ? coefficients : undefined,
      proseRatio: proseCount / (1 + encoding.length - proseCount),
    },
  };
  return { data: fittedData, encoding: fittedEncoding };
}
