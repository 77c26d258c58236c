import type { Ranking } from '../../estimation/histograms.ts';
import { computeLogWeight } from '../../learners/validation.ts';
import {
  addScaled,
  computeMeanAndStd,
  concatRows,
  createIndexRange,
  filterRows,
  rescale,
  scatterAdd,
  takeRows,
} from '../../math/vectors.ts';
import { OutOfBagAverage } from '../average.ts';
import { MIN_MEMBER_STD } from '../hyperparameters.ts';
import type { IterationResult } from '../iteration.ts';
import type { FoldModel } from '../method.ts';
import type { TrainingData } from '../training-data.ts';
import type { BaseLearner } from './base-learners.ts';

/** One base learner's scores, standardized by the mean and standard deviation of the unlabeled rows. */
type MemberPredictions = { average: OutOfBagAverage; outOfFold: Float32Array; models: FoldModel[] };

/** Accumulates and weights the base learners of class `target`. Each runs `repeatCount` times for each fold. */
export class TeacherEnsemble {
  readonly #members = new Map<BaseLearner, MemberPredictions>();
  readonly #data: TrainingData;
  readonly #repeatCount: number;
  readonly target: number;

  constructor(data: TrainingData, target: number, repeatCount: number) {
    this.#data = data;
    this.#repeatCount = repeatCount;
    this.target = target;
  }

  /** Standardizes `result.scores` in place, and adds them to the predictions of `learner`. */
  add(learner: BaseLearner, fold: number, result: IterationResult): void {
    const { scores, model } = result;
    const member = this.#members.getOrInsertComputed(learner, () => ({
      average: new OutOfBagAverage(1, scores.length),
      outOfFold: new Float32Array(scores.length),
      models: [],
    }));
    const moments = computeMeanAndStd(takeRows(scores, this.#data.unlabeledRows));
    const std = Math.max(moments.std, MIN_MEMBER_STD);
    rescale(scores, moments.mean, 1 / std);
    const foldRows = filterRows(createIndexRange(scores.length), this.#data.folds, fold);
    scatterAdd(member.outOfFold, foldRows, takeRows(scores, foldRows), 1 / this.#repeatCount);
    member.average.add(result);
    if (model)
      member.models.push({ fold, model, output: 0, mean: moments.mean, weight: 1 / (std * this.#repeatCount) });
  }

  /** Returns the members' weighted mean. More known rows concentrate the weights on the best members. */
  blendScores(): Ranking & { models: FoldModel[] } {
    const { labels, labeledRows, unlabeledRows, reviewedRows } = this.#data;
    const known = filterRows(labeledRows, labels, this.target);
    // The misses are the hardest negatives, so a member that ranks them low gains.
    const others = concatRows([unlabeledRows, filterRows(reviewedRows, labels, this.target, false)]);
    const members = [...this.#members].map(([{ prior }, member]) => ({
      ...member,
      weight: prior * Math.exp(computeLogWeight(member.outOfFold, known, others)),
    }));
    const total = members.reduce((sum, { weight }) => sum + weight, 0);
    // Transductive members have no models, so the fold models' weights are normalized without them.
    const inductiveTotal = members.reduce((sum, { weight, models }) => sum + (models.length > 0 ? weight : 0), 0);
    const [average, outOfFold] = [0, 1].map(() => new Float32Array(labels.length));
    const models = members.flatMap((member) => {
      addScaled(average, member.average.computeMeans(), member.weight / total);
      addScaled(outOfFold, member.outOfFold, member.weight / total);
      return member.models.map((model) => ({ ...model, weight: (member.weight / inductiveTotal) * model.weight }));
    });
    return { average, outOfFold, models };
  }

  /** Adds the scores of each member with a `geometryWeight` to `ranking`, in place. */
  addGeometryScores(ranking: Ranking): void {
    for (const [{ geometryWeight }, member] of this.#members) {
      if (!geometryWeight) continue;
      addScaled(ranking.average, member.average.computeMeans(), geometryWeight);
      addScaled(ranking.outOfFold, member.outOfFold, geometryWeight);
    }
  }
}
