// Each export is a task that the pool can run.

import { type ScoredBlock, type ScoreTask, scoreBlock as score } from '../src/scoring/score-block.ts';

export { gatherBlock } from '../src/columns/gather-block.ts';
export { decodeNumericColumns } from '../src/dataset/block-cache.ts';
export { sampleBlockByScore } from '../src/dataset/importance/sample-block.ts';
export { fitClassifier } from '../src/evaluate/fit-classifier.ts';
export { matchLeakPredicates } from '../src/features/match-leak-predicates.ts';
export { countBlock } from '../src/labels/count-block.ts';
export { locateSample } from '../src/labels/locate-sample.ts';
export { writeParts } from '../src/output/write-parts.ts';
export { sketchBlock } from '../src/review/matching/sketch.ts';
export { fingerprintBlock } from '../src/review/sheet/fingerprint.ts';
export { observeTextTypes } from '../src/table/open-block.ts';
export {
  buildGraph,
  distillStudent,
  findNeighbors,
  fitEncoding,
  fitTokenWeights,
  measureGeometry,
  runIteration,
} from './learn-tasks.ts';

export async function scoreBlock(task: ScoreTask): Promise<ScoredBlock> {
  return score(
    task,
    task.newRows?.explain ? (await import('../src/explain/explain-new-rows.ts')).buildReasonsColumn : undefined,
  );
}
