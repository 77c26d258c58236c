// Removes from an encoding what would let its reader test whether a given id, word or address is in a known row.
import type { Column, TextColumn } from '../../columns/column.ts';
import { createCategoryLookup } from '../../features/encoder.ts';
import { type FieldEncoding, mapTokenWeights } from '../../features/encoding.ts';
import { listTokenInputs } from '../../features/token-inputs.ts';
import { buildTokenColumn, type TokenColumn } from '../../learners/text/token-column.ts';
import type { TokenSpec, TokenWeights } from '../../learners/text/types.ts';
import { copyToSharedMemory } from '../../math/shared-array.ts';
import { PRIVACY } from './parameters.ts';

/** The rows that an encoding was fitted on. */
export interface TrainingRows {
  columns: Map<string, Column>;
  rows: Int32Array;
  labels: Int16Array;
  classCount: number;
}

/** Holds the feature index of a removed category. No value matches it, since an empty cell is missing. */
export const REMOVED_CATEGORY = '';

const { minKnownRows, minOtherRows, minPopulationFraction, smallClass } = PRIVACY;

/** Returns `encoding[index]` itself if it has nothing to remove. */
export function removeRareValues(encoding: FieldEncoding[], index: number, training: TrainingRows): FieldEncoding {
  const field = encoding[index];
  const columns = encoding.map(({ name }) => training.columns.get(name) as Column);
  const column = columns[index];
  if (field.tokenWeights) {
    const inputs = listTokenInputs(encoding, index);
    return mapTokenWeights(field, (model, slot) => {
      const { spec, read } = inputs[slot];
      return poolRareTokens(spec, model, buildTokenColumn(spec, read(columns)), training);
    });
  }
  if (field.kind !== 'text') return field;
  const counts = countCategoryRows(field.categories, column as TextColumn, training);
  const minPopulation = minPopulationFraction * training.rows.filter((row) => training.labels[row] <= 0).length;
  const isRare = field.categories.map(
    (category, index) =>
      category !== null &&
      counts[0][index] < minPopulation &&
      counts.slice(1).every((known) => known[index] < minKnownRows),
  );
  if (!isRare.some((rare, index) => rare && counts.slice(1).some((known) => known[index] > 0))) return field;
  // Those with no known row go too. Otherwise the absence of a category would show that it has one.
  return { ...field, categories: field.categories.map((name, index) => (isRare[index] ? REMOVED_CATEGORY : name)) };
}

/** The `categories` of column `name` that would be listed without their known rows, or that have enough of them. */
export function selectListedCategories(name: string, categories: string[], training: TrainingRows): string[] {
  const [other, ...known] = countCategoryRows(categories, training.columns.get(name) as TextColumn, training);
  return categories.filter((_, i) => other[i] >= minOtherRows || known.some((counts) => counts[i] >= minKnownRows));
}

/** Row counts by label, then by category. Label 0 counts every row that is not known. */
function countCategoryRows(categories: (string | null)[], column: TextColumn, training: TrainingRows): Int32Array[] {
  const indices = createCategoryLookup(categories)(column.dictionary);
  const counts = Array.from({ length: training.classCount + 1 }, () => new Int32Array(categories.length));
  for (const row of training.rows) {
    const index = indices[column.codes[row] + 1];
    if (index >= 0) counts[Math.max(0, training.labels[row])][index]++;
  }
  return counts;
}

/**
 * A token with too few known rows gets the mean weight of all such tokens of a similar frequency, or is dropped if it is
 * rare. Both depend only on the rows that are not known, so neither its weight nor its absence reveals a known row.
 */
function poolRareTokens(
  spec: TokenSpec,
  model: TokenWeights,
  column: TokenColumn,
  { rows, labels, classCount }: TrainingRows,
): TokenWeights {
  const { codes, starts, tokenIds, vocabulary } = column;
  const getTokenIds = (row: number): Int32Array =>
    codes[row] < 0 ? tokenIds.subarray(0, 0) : tokenIds.subarray(starts[codes[row]], starts[codes[row] + 1]);
  const counts = Array.from({ length: classCount + 1 }, () => new Int32Array(vocabulary.length));
  for (const row of rows) for (const id of getTokenIds(row)) counts[Math.max(0, labels[row])][id]++;
  const [other, ...known] = counts;
  const isStored = (id: number, excludedRowCount = 0): boolean =>
    other[id] - excludedRowCount >= minOtherRows || known.some((classCounts) => classCounts[id] >= minKnownRows);

  const idsByToken = new Map(Array.from(vocabulary, (token, id) => [token, id]));
  const stored = Array.from(model.tokens, (token, index) => ({ index, id: idsByToken.get(token) ?? -1 }))
    .filter(({ id }) => id >= 0 && isStored(id))
    // The order of first appearance would tell which tokens share a row.
    .sort((a, b) => vocabulary[a.id] - vocabulary[b.id]);
  const otherRows = rows.filter((row) => labels[row] <= 0);
  const weights = new Float32Array(stored.length * classCount);
  for (let k = 0; k < classCount; k++) {
    const isSmallClass = rows.filter((row) => labels[row] === k + 1).length < smallClass.knownRows;
    const minCommonRows = isSmallClass
      ? Math.max(smallClass.minRows, smallClass.minFraction * otherRows.length)
      : Infinity;
    const getPool = (i: number): number => {
      const { id } = stored[i];
      return known[k][id] >= minKnownRows || other[id] >= minCommonRows ? -1 : Math.floor(Math.log2(other[id] + 1));
    };
    const getWeight = (i: number): number => model.weights[stored[i].index * classCount + k];
    for (const [pool, members] of Map.groupBy(stored.keys(), getPool)) {
      // A period has a weight only through its known rows.
      const mean = spec.kind === 'time' ? 0 : members.reduce((sum, i) => sum + getWeight(i), 0) / members.length;
      for (const i of members) weights[i * classCount + k] = pool < 0 ? getWeight(i) : mean;
    }
  }
  const unseenRows = otherRows.filter((row) => codes[row] >= 0 && !getTokenIds(row).some((id) => isStored(id, 1)));
  return {
    tokens: copyToSharedMemory(Int32Array.from(stored, ({ id }) => vocabulary[id])),
    weights: copyToSharedMemory(weights),
    biases: model.biases,
    unseenFraction: unseenRows.length / otherRows.length || 0,
  };
}
