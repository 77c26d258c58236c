import { randomUUID } from 'node:crypto';
import { alignLabeledScores } from '../calibration/align-scores.ts';
import { buildDecisionRule, transferCurve } from '../calibration/calibrate.ts';
import { applyDecisionRule, type DecisionRule } from '../calibration/decision-rule.ts';
import { fitRecallCurve } from '../calibration/recall-curve.ts';
import { overrideWithLabel, type Scores } from '../calibration/scores.ts';
import type { Ranking } from '../estimation/histograms.ts';
import { MIN_REMAINING_COUNT } from '../estimation/parameters.ts';
import type { ClassEstimate } from '../estimation/types.ts';
import { UNLABELED } from '../labels/label-counts.ts';
import type { WorkingSet } from '../labels/working-set.ts';
import type { LearnOptions } from '../schemas/options.ts';
import { type TrainingContext, type TrainingResult, trainModel } from '../training/train.ts';
import { dropDepartedScores } from './drop-departed-rows.ts';
import { estimateAfterDepartures } from './estimate-after-departures.ts';
import { buildEstimatorInput } from './estimator-input.ts';
import { fitFullyReviewed } from './fully-reviewed.ts';
import { ignoreHitCopies } from './hit-copies.ts';

export interface FitResult
  extends Pick<TrainingResult, 'model' | 'set' | 'rankings' | 'overriddenRows' | 'outOfFold' | 'importances'> {
  /** For each row of `set`. A labeled row has its out-of-fold score, aligned with the unlabeled rows' scores. */
  scores: Scores;
  /** `set`, followed by the departed rows. */
  trainingSet: WorkingSet;
  estimates: ClassEstimate[];
  /** With verdicts, each class's `EstimatorResult.knownDepths`. */
  knownDepths: (number[] | undefined)[];
}

/** Trains a model, estimates the counts from its out-of-fold scores, and calibrates it. */
export async function fitModel(
  sample: WorkingSet,
  options: LearnOptions,
  context: TrainingContext,
): Promise<FitResult> {
  if (sample.totals.unlabeled === 0) return fitFullyReviewed(sample, (set) => fitModel(set, options, context));
  const prevalences = options.share?.map((prevalence, k) => computeRemainingPrevalence(sample, k + 1, prevalence));
  const withDeparted = await trainModel(sample, { ...options, share: prevalences }, context);
  const trained = dropDepartedScores(withDeparted);
  const { model, set, rankings, scale, studentScores, overriddenRows, outOfFold } = trained;

  const estimatorSet = { ...set, labels: ignoreHitCopies(set) };
  const inputs = rankings.map((ranking, k) => ({
    ...buildEstimatorInput(estimatorSet, ranking, k + 1),
    history: set.history,
  }));
  const results = inputs.map((input, k) => estimateAfterDepartures(input, set.totals.unlabeled, prevalences?.[k]));

  const rule = buildDecisionRule(results, scale.toScores, options);
  // The rows of a small table keep the teacher ensemble's scores. The model scores new rows with the student.
  const studentResults = studentScores?.map((scores, k) => ({
    ...results[k],
    curve: transferCurve(results[k].curve, rankings[k].average, scale.toValues(scores), set.labels),
  }));
  const modelRule = studentResults ? buildDecisionRule(studentResults, scale.toScores, options) : rule;
  const scores = scoreWorkingSet(trained.scores, set, estimatorSet, rule);
  const estimates = results.map(({ estimate }) => estimate);
  return {
    model: { ...model, ...modelRule, id: randomUUID() },
    set,
    trainingSet: withDeparted.set,
    scores,
    overriddenRows,
    rankings,
    estimates,
    knownDepths: results.map(({ knownDepths }) => knownDepths),
    outOfFold,
    importances: trained.importances,
  };
}

/** Converts `prevalence`, which is among all unlabeled rows, to the prevalence among those without a verdict. */
function computeRemainingPrevalence({ verdicts, totals }: WorkingSet, targetClass: number, prevalence: number): number {
  if (verdicts.length === 0) return prevalence;
  const hitCount = verdicts.filter(({ label }) => label === targetClass).length;
  const remaining = prevalence * (totals.unlabeled + verdicts.length) - hitCount;
  return Math.min(Math.max(remaining, MIN_REMAINING_COUNT), totals.unlabeled - MIN_REMAINING_COUNT) / totals.unlabeled;
}

/** Also sets each class's `bands.recall`. The estimates and the model share those bands with `rule`. */
function scoreWorkingSet(rankings: Ranking[], set: WorkingSet, estimatorSet: WorkingSet, rule: DecisionRule): Scores {
  const classScores = rankings.map((ranking) => alignLabeledScores(ranking, set));
  const scores = applyDecisionRule(classScores, rule);
  for (const [k, { bands }] of (rule.uncertainty ?? []).entries())
    bands.recall = fitRecallCurve(estimatorSet, scores, k, bands.effectiveKnownCount);
  for (const [row, label] of set.labels.entries()) if (label !== UNLABELED) overrideWithLabel(scores, row, label);
  return scores;
}
