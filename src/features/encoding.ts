import type { TextStyle, TokenWeights } from '../learners/text/types.ts';
import type { Curve } from '../math/curve.ts';

/** Maps a number to one feature in [0, 1], followed by a missing indicator if `hasMissingIndicator`. */
export interface NumberScale {
  /** Subtracted before the value is rounded to float32, so that large numbers keep their precision. */
  offset: number;
  curve: Curve;
  /** The feature's value for a missing number. */
  imputedValue: number;
  hasMissingIndicator: boolean;
}

interface BaseEncoding {
  name: string;
  /** Adds one feature for each class, after the field's unsupervised features. */
  tokenWeights?: TokenWeights;
  /** Each adds one more feature for each class. Only a field with `tokenWeights` has any. */
  interactions?: Interaction[];
}

/** The value of the field at `fieldIndex` or, for a time, the period of `period` milliseconds that contains it. */
export interface InteractionKey {
  fieldIndex: number;
  period?: number;
}

/** A combination of values, such as a carrier at an airport on one day, that is learnt as one id. */
export interface Interaction {
  keys: InteractionKey[];
  tokenWeights: TokenWeights;
}

/** With `tokenWeights`, the number is also an id, and its value is its only token. */
export interface NumberEncoding extends BaseEncoding, NumberScale {
  kind: 'number';
}

/** One-hot encoding. A `null` category matches a missing value. */
export interface TextEncoding extends BaseEncoding {
  kind: 'text';
  categories: (string | null)[];
  /** Set only for a model that was migrated from format 1. */
  caseSensitive?: boolean;
}

/** High-cardinality text. Its unsupervised feature is its length or, for an id, its presence. */
export interface TokenEncoding extends BaseEncoding {
  kind: 'tokens';
  style: TextStyle;
}

export type Cycle = 'hour' | 'weekday' | 'day' | 'month';

/** The absolute time is never a feature, since labels lag. Its tokens are the periods that contain it. */
export interface TimeEncoding extends BaseEncoding {
  kind: 'time';
  /** Milliseconds per unit, or `digits` for a date such as 20240131. */
  unit: number | 'digits';
  /** The phase within each cycle is a feature. */
  cycles: Cycle[];
  hasMissingIndicator: boolean;
  /** The interval from this time to the time in the field at `fieldIndex`. */
  age?: NumberScale & { fieldIndex: number };
  /** Period lengths in milliseconds. */
  periods: number[];
}

/** Text that holds a list of numbers. */
export interface VectorEncoding extends BaseEncoding {
  kind: 'vector';
  elements: NumberScale[];
}

export type FieldEncoding = NumberEncoding | TextEncoding | TokenEncoding | TimeEncoding | VectorEncoding;

export function countScaleFeatures(scale: NumberScale): number {
  return 1 + Number(scale.hasMissingIndicator);
}

export function countUnsupervisedFeatures(field: FieldEncoding): number {
  switch (field.kind) {
    case 'number':
      return countScaleFeatures(field);
    case 'text':
      return field.categories.length;
    case 'tokens':
      return 1;
    case 'time':
      return field.cycles.length + Number(field.hasMissingIndicator) + (field.age ? countScaleFeatures(field.age) : 0);
    case 'vector':
      return field.elements.reduce((sum, element) => sum + countScaleFeatures(element), 0);
  }
}

export function countFieldFeatures(field: FieldEncoding): number {
  return (
    countUnsupervisedFeatures(field) +
    (field.tokenWeights?.biases.length ?? 0) * (1 + (field.interactions?.length ?? 0))
  );
}

/** Replaces the token weights of `field`. Its own have `slot` 0, and those of its interactions follow. */
export function mapTokenWeights(
  field: FieldEncoding,
  replace: (model: TokenWeights, slot: number) => TokenWeights,
): FieldEncoding {
  if (!field.tokenWeights) return field;
  return {
    ...field,
    tokenWeights: replace(field.tokenWeights, 0),
    interactions: field.interactions?.map(({ keys, tokenWeights }, i) => ({
      keys,
      tokenWeights: replace(tokenWeights, i + 1),
    })),
  };
}

export function countEncodedFeatures(encoding: FieldEncoding[]): number {
  return encoding.reduce((sum, field) => sum + countFieldFeatures(field), 0);
}

/** Returns the index of each field's first feature. */
export function computeFeatureOffsets(encoding: FieldEncoding[]): number[] {
  const offsets = [0];
  for (const [index, field] of encoding.entries()) offsets.push(offsets[index] + countFieldFeatures(field));
  return offsets.slice(0, -1);
}

/** Returns `encoding` with the token weights that were fitted without `fold`. */
export function selectFoldEncoding(encoding: FieldEncoding[], fold: number): FieldEncoding[] {
  return encoding.map((field) =>
    mapTokenWeights(field, (model) => (model.foldWeights ? { ...model, weights: model.foldWeights[fold] } : model)),
  );
}

/** Returns `encoding` without the categories whose features are not in `featureIndices`. */
export function dropUnselectedCategories(encoding: FieldEncoding[], featureIndices: Int32Array): FieldEncoding[] {
  const selected = new Set(featureIndices);
  const offsets = computeFeatureOffsets(encoding);
  return encoding.map((field, index) =>
    field.kind === 'text'
      ? { ...field, categories: field.categories.filter((_, i) => selected.has(offsets[index] + i)) }
      : field,
  );
}
