import { measureFeedback } from '../estimation/audit/feedback.ts';
import { buildHistograms, mapRanks, type ScoreHistograms } from '../estimation/histograms.ts';
import { sumValues } from '../estimation/statistics.ts';
import { NEGATIVE, UNLABELED } from '../labels/label-counts.ts';
import { relabelReviewedRows } from '../labels/sample.ts';
import { interpolate } from '../math/curve.ts';
import { copyToSharedMemory } from '../math/shared-array.ts';
import { createIndexRange, filterRows } from '../math/vectors.ts';
import { Engine, type Step } from './engine.ts';
import { FORESTS, TOP_SLICE } from './hyperparameters.ts';
import type { TrainingTask } from './method.ts';
import { FIRST_FOREST } from './refined/base-learners.ts';
import { TeacherEnsemble } from './refined/teacher.ts';

/** Tests whether all hits come from the top scores of one class. Training on such extremes degrades the ranking. */
export function areHitsTopSlice({ set }: TrainingTask, verdictFree: Map<number, Float32Array>): boolean {
  const [target, secondTarget] = new Set(set.verdicts.flatMap(({ label }) => (label > NEGATIVE ? label : [])));
  const scores = verdictFree.get(target);
  if (secondTarget || !scores || measureFeedback(set.verdicts, ({ label }) => label === target) <= TOP_SLICE.minLead)
    return false;
  return estimateRecall(buildHistograms({ average: scores, outOfFold: scores }, set, target)) < TOP_SLICE.maxRecall;
}

/** The mean, over the known rows, of the fraction of reviewed rows among the unlabeled rows of similar rank. */
function estimateRecall({ unlabeled, known, hits, misses, unitWeight }: ScoreHistograms): number {
  const reviewedCounts = hits.map((count, bin) => (count + misses[bin]) / unitWeight);
  const [reviewed, rowCount] = [mapRanks(unlabeled, reviewedCounts), sumValues(unlabeled)];
  let found = 0;
  for (let bin = 0, rank = 0; bin < unlabeled.length; rank += unlabeled[bin++]) {
    if (known[bin] === 0) continue;
    const radius = Math.max(TOP_SLICE.minRadius, TOP_SLICE.relativeRadius * rank);
    const [from, to] = [Math.max(0, rank - radius), Math.min(rowCount, rank + unlabeled[bin] + radius)];
    found += (known[bin] * (interpolate(reviewed, to) - interpolate(reviewed, from))) / (to - from);
  }
  return found / sumValues(known);
}

/** Returns out-of-fold scores from a forest that treats reviewed rows as unlabeled, for each class that needs them. */
export async function computeVerdictFreeScores(task: TrainingTask): Promise<Map<number, Float32Array>> {
  const { set, options } = task;
  const targets = set.classes
    .map((_, k) => k + 1)
    .filter(
      (target) => set.history?.hasEarlierHits || measureFeedback(set.verdicts, ({ label }) => label === target) > 0,
    );
  if (targets.length === 0 || set.onlyCountsVerdicts) return new Map();
  // A separate engine leaves the run's random stream and progress unchanged.
  const engine = new Engine(options.seed + 1, { pool: task.engine.pool });
  const labels = copyToSharedMemory(relabelReviewedRows({ labels: task.data.labels, origins: set.origins }, UNLABELED));
  const data = {
    ...task.data,
    labels,
    unlabeledRows: copyToSharedMemory(filterRows(createIndexRange(labels.length), labels, UNLABELED)),
    labeledRows: copyToSharedMemory(filterRows(task.data.labeledRows, labels, UNLABELED, false)),
    reviewedRows: new Int32Array(),
  };
  const teachers = targets.map((target) => new TeacherEnsemble(data, target, 1));
  const steps: Step[] = [];
  for (const teacher of teachers) {
    for (let fold = 0; fold < data.foldCount; fold++) {
      const iteration = { learner: FORESTS.first, target: teacher.target, fold, seed: engine.generateSeed() };
      steps.push({ iteration, reduce: (result) => teacher.add(FIRST_FOREST, fold, result) });
    }
  }
  await engine.runSteps(data, steps);
  return new Map(teachers.map((teacher) => [teacher.target, teacher.blendScores().outOfFold]));
}
