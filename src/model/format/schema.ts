// The stored types of model formats 2 and 3, with the checks that need no other part of the model. Renaming a key here changes
// the file format. docs/model-format.md defines each key.
import * as v from 'valibot';
import { TREE_SIZE } from '../../learners/boost.ts';
import { MAX_LEAVES } from '../../learners/deep-forest.ts';
import { TokenWeightsSchema } from '../../learners/text/schema.ts';
import { LIMITS } from '../../limits.ts';
import { FractionSchema, Int32ArraySchema, MAX_WEIGHT, WeightsSchema } from '../../schemas/stored-values.ts';

/** The default limit on a list, such as a curve's points or a column's categories. */
const MAX_LIST_LENGTH = 256;

function createListSchema<Item extends v.GenericSchema>(item: Item, minLength = 0, maxLength = MAX_LIST_LENGTH) {
  return v.pipe(v.array(item), v.minLength(minLength), v.maxLength(maxLength));
}

const FiniteSchema = v.pipe(v.number(), v.finite());
const PositiveSchema = v.pipe(v.number(), v.gtValue(0));
const CountSchema = v.pipe(PositiveSchema, v.integer());
const WeightSchema = v.pipe(v.number(), v.minValue(-MAX_WEIGHT), v.maxValue(MAX_WEIGHT));

const CurveSchema = v.pipe(
  v.object({
    x: createListSchema(v.pipe(v.number(), v.gtValue(-1e38), v.ltValue(1e38)), 1),
    y: v.array(FractionSchema),
  }),
  v.check(({ x, y }) => x.length === y.length, 'Expected "x" and "y" of equal length'),
  v.check(({ x }) => x.every((value, index) => index === 0 || value >= x[index - 1]), 'Expected "x" to be sorted'),
);

const ScaleSchema = v.object({
  offset: FiniteSchema,
  curve: v.pipe(
    CurveSchema,
    v.check(({ x }) => new Set(x).size === x.length, 'Expected distinct values in "x"'),
  ),
  missing: FractionSchema,
  flagsMissing: v.boolean(),
});

function createFieldSchema<Kind extends string, Entries extends v.ObjectEntries>(kind: Kind, entries: Entries) {
  return v.object({ kind: v.literal(kind), name: v.string(), interactions: InteractionsSchema, ...entries });
}

const InteractionsSchema = v.optional(
  createListSchema(
    v.object({
      keys: createListSchema(
        v.object({ field: v.pipe(v.number(), v.integer(), v.minValue(0)), period: v.optional(PositiveSchema) }),
        2,
        LIMITS.columns,
      ),
      learnt: TokenWeightsSchema,
    }),
    0,
    LIMITS.columns,
  ),
);

const FieldSchema = v.variant('kind', [
  createFieldSchema('number', { ...ScaleSchema.entries, learnt: v.optional(TokenWeightsSchema) }),
  createFieldSchema('text', {
    categories: createListSchema(v.nullable(v.string())),
    exact: v.optional(v.boolean()),
    learnt: v.optional(v.never()),
  }),
  createFieldSchema('tokens', {
    style: v.picklist(['id', 'ip', 'address', 'tags', 'words', 'prose']),
    learnt: TokenWeightsSchema,
  }),
  createFieldSchema('vector', {
    elements: createListSchema(ScaleSchema, 1, LIMITS.columns),
    learnt: v.optional(v.never()),
  }),
  createFieldSchema('time', {
    unit: v.union([v.literal('digits'), PositiveSchema]),
    cycles: createListSchema(v.picklist(['hour', 'weekday', 'day', 'month'])),
    periods: createListSchema(PositiveSchema),
    flagsMissing: v.boolean(),
    age: v.optional(v.object({ ...ScaleSchema.entries, field: v.number() })),
    learnt: v.optional(TokenWeightsSchema),
  }),
]);

const NetworkSchema = v.pipe(
  v.object({
    sizes: createListSchema(CountSchema, 2, LIMITS.layers + 2),
    activation: v.picklist(['relu', 'tanh']),
    output: v.picklist(['softmax', 'linear']),
    weights: v.array(WeightsSchema),
  }),
  v.check(
    ({ sizes, activation, output }) =>
      output === 'softmax' ? activation === 'tanh' : activation === 'relu' && sizes.length <= 4,
    'Expected softmax with tanh, or linear with relu and at most 4 "sizes"',
  ),
  v.check(({ sizes }) => Math.max(...sizes.slice(1)) <= LIMITS.layerWidth, 'A layer in "sizes" is too wide'),
  v.check(
    ({ sizes, weights }) =>
      weights.length === sizes.length - 1 &&
      weights.every(({ length }, layer) => length === (sizes[layer] + 1) * sizes[layer + 1]),
    'Expected "weights" to match "sizes"',
  ),
);

const BoostedTreesSchema = v.pipe(
  Int32ArraySchema,
  v.check(({ length }) => length % TREE_SIZE === 0, `Expected ${TREE_SIZE} values for each tree`),
);

const MemberSchema = v.object({
  boosted: createListSchema(BoostedTreesSchema, 0, LIMITS.iterations),
  deep: v.object({
    leaves: createListSchema(v.pipe(CountSchema, v.maxValue(MAX_LEAVES)), 0, LIMITS.iterations),
    splits: Int32ArraySchema,
    leafValues: v.pipe(
      WeightsSchema,
      v.check((values) => values.every((value) => value >= 0 && value <= 1), 'Expected values in [0, 1]'),
    ),
  }),
});

const BlendSchema = v.object({
  gate: FiniteSchema,
  rest: WeightSchema,
  bias: WeightSchema,
  firstWeight: v.pipe(WeightSchema, v.gtValue(0)),
  memberWeights: v.array(WeightSchema),
});

const SecondStageSchema = v.object({
  encoding: createListSchema(FieldSchema, 1, LIMITS.columns),
  halves: createListSchema(v.array(MemberSchema), 2, 2),
  blends: v.array(BlendSchema),
});

const CalibrationSchema = v.object({ curve: CurveSchema, signal: v.boolean() });

const TrustSchema = v.object({
  doubt: v.object({ low: CurveSchema, high: CurveSchema, precision: CurveSchema, knownRows: PositiveSchema }),
  recall: v.optional(v.object({ curve: CurveSchema, sampleSize: PositiveSchema })),
  withholdsNegatives: v.optional(v.boolean()),
  unfair: v.optional(
    v.variant('kind', [
      v.object({ kind: v.picklist(['ranking', 'verdicts']) }),
      v.object({ kind: v.literal('rule'), column: v.string(), side: v.picklist(['above', 'below']), edge: v.number() }),
    ]),
  ),
});

const ProfileSchema = v.object({
  weight: FractionSchema,
  gaps: v.boolean(),
  marks: v.optional(createListSchema(FiniteSchema, 4, 4)),
  categories: v.optional(createListSchema(v.string())),
  novel: v.optional(FractionSchema),
  shares: v.object({ missing: FractionSchema, strange: FractionSchema, low: FractionSchema, high: FractionSchema }),
});

export const ModelSchema = v.object({
  classes: createListSchema(v.string(), 1, LIMITS.classes),
  low: FractionSchema,
  high: FractionSchema,
  rawThresholds: v.boolean(),
  calibration: v.array(CalibrationSchema),
  trust: v.optional(v.array(TrustSchema)),
  encoding: createListSchema(FieldSchema, 1, LIMITS.columns),
  usual: v.optional(v.array(ProfileSchema)),
  requiredColumns: v.optional(createListSchema(v.string(), 0, LIMITS.columns)),
  ensemble: v.object({ networks: v.pipe(v.array(NetworkSchema), v.nonEmpty()), forests: v.array(BoostedTreesSchema) }),
  secondStage: v.optional(SecondStageSchema),
});

export type StoredModel = v.InferOutput<typeof ModelSchema>;
export type StoredScale = v.InferOutput<typeof ScaleSchema>;
export type StoredField = v.InferOutput<typeof FieldSchema>;
export type StoredAge = Extract<StoredField, { kind: 'time' }>['age'];
export type StoredBlend = v.InferOutput<typeof BlendSchema>;
export type StoredSecondStage = v.InferOutput<typeof SecondStageSchema>;
export type StoredCalibration = v.InferOutput<typeof CalibrationSchema>;
export type StoredTrust = v.InferOutput<typeof TrustSchema>;
export type StoredProfile = v.InferOutput<typeof ProfileSchema>;
