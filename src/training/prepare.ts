import { HalflitError } from '../errors.ts';
import { sortByContent } from '../features/content-order.ts';
import { encodeTable } from '../features/encode-table.ts';
import { countEncodedFeatures } from '../features/encoding.ts';
import type { Scaling } from '../features/fit-scale.ts';
import { addAgeFeatures } from '../features/fit-time.ts';
import { addInteractions } from '../features/select-interactions.ts';
import type { WorkingSet } from '../labels/working-set.ts';
import { mapInOrder } from '../pool/map-in-order.ts';
import type { LearnOptions } from '../schemas/options.ts';
import { type AssignedFolds, createTrainingData } from './assign-folds.ts';
import type { Engine } from './engine.ts';
import { FOLD_COUNTS } from './hyperparameters.ts';
import type { TrainingTask } from './method.ts';
import { countFoldFeatures, fitTokenFeatures, writeValueHashes } from './token-features.ts';

const COLUMNS_PER_TASK = 16;

function chooseFoldCount({ method, iterations }: LearnOptions, classCount: number): number {
  const { classic, refined, reduced, maxClasses } = FOLD_COUNTS;
  if (method === 'classic') return classic;
  return Math.max(2, Math.min(iterations ?? (classCount > maxClasses ? reduced : refined), refined));
}

/** Fits the encoding of `set`, encodes its rows, and assigns a fold to each row that is not in `assigned`. */
export async function prepareTask(
  set: WorkingSet,
  options: LearnOptions,
  engine: Engine,
  assigned?: AssignedFolds,
): Promise<TrainingTask> {
  const { pool } = engine;
  const { labels } = set;
  const classes = set.classes.length;
  const scaling: Scaling = options.method === 'classic' ? 'range' : 'blend';
  const named = sortByContent(set.columns);
  const columns = named.map(({ column }) => column);
  const common = {
    scaling,
    textColumnCount: columns.filter(({ kind }) => kind === 'text').length,
    labels,
    classCount: classes,
  };
  const batches = Array.from({ length: Math.ceil(named.length / COLUMNS_PER_TASK) }, (_, i) =>
    named.slice(i * COLUMNS_PER_TASK, (i + 1) * COLUMNS_PER_TASK),
  );
  const fits = mapInOrder(batches, 2 * pool.size, (batch) => pool.run('fitEncoding', { ...common, columns: batch }));
  const withAges = addAgeFeatures((await Array.fromAsync(fits)).flat(), columns, labels, scaling);
  const baseEncoding = addInteractions(withAges, columns, set);
  if (countEncodedFeatures(baseEncoding) === 0) {
    throw new HalflitError(
      'no column has a value that 3 or more rows share, so there is nothing to learn from' +
        (baseEncoding.some(({ kind }) => kind === 'time')
          ? '. To learn from a time itself, name it with --include'
          : ''),
    );
  }
  const foldCount = chooseFoldCount(options, classes);
  const features = encodeTable(
    baseEncoding,
    columns,
    labels.length,
    countFoldFeatures(baseEncoding, classes, foldCount),
  );
  writeValueHashes(features, baseEncoding, columns);
  const baseData = createTrainingData(features, set, foldCount, engine.random, assigned);
  const { data, encoding } = await fitTokenFeatures(baseData, baseEncoding, columns, set.weights, engine);
  return { engine, data, options, set, encoding };
}
