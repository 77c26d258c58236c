import type { Sample, SelectionEdge } from '../labels/sample.ts';
import type { Curve } from '../math/curve.ts';
import type { ClassSummary, Interval, SelectionBias } from '../schemas/results.ts';
import type { Ranking } from './histograms.ts';

/** A bound in a numeric column. All known rows lie on its `side`. */
export type Edge = Pick<SelectionEdge, 'column' | 'side' | 'edge'>;

/** What the selection bias checks need from the feature columns. */
export interface EdgeStatistics {
  /** A sharp edge at which the known rows are dense, with the number of reviewed rows beyond it. */
  sharp?: Edge & { reviewedCount: number };
  /** An extreme of the known rows beyond which there are significantly many hits. */
  exceeded?: Edge;
}

/** The input of `estimateClass`. It is plain data, which `v8.serialize` can store. */
export interface EstimatorInput extends Omit<Sample, 'rows'> {
  ranking: Ranking;
  /** The label of the class, from 1, and its number of known rows in the full table. */
  targetClass: number;
  knownTotal: number;
  edges: EdgeStatistics;
}

/** The estimates for one known class. */
export interface ClassEstimate {
  /** The prevalence among rows with neither a label nor a verdict. Below `atMost`, it depends on the prior. */
  share: Interval;
  /** The upper confidence bound on the prevalence, given representative known rows. At least `share.high`. */
  atMost: number;
  certainty: ClassSummary['certainty'];
  /** If set, `share` has been widened and no row is guessed negative. */
  unfair?: SelectionBias;
  /** If set, `share` also covers the count without a suspected shortcut, and no row is guessed negative. */
  shortcut?: ClassSummary['shortcut'];
  /** If set, `share` also covers known rows that came from the top of an earlier ranking, with the same effect. */
  mayBeTopLabelled?: boolean;
  /** The estimated AUC of the score, between hidden positives and the other unlabeled rows. */
  auc: number;
  /** False if neither the known rows nor the verdicts show that the scores are informative. There are no guesses then. */
  signal: boolean;
  /** Set if `signal` is false because under six independent rows are known. */
  tooFewKnown?: boolean;
  /** With verdicts: the class's rows among those that had no label, from the sample alone and with the known rows. */
  total?: Interval;
  totalIfRepresentative?: Interval | null;
  /** The input of `estimateYield` and of the guess thresholds. Not part of the JSON output. */
  bands: UncertaintyBands;
}

export interface UncertaintyBands {
  /** Map a predicted probability to the bounds on the true fraction of positives among such rows. */
  low: Curve;
  high: Curve;
  /** Maps a probability threshold to a conservative precision of all rows that reach it. */
  precision: Curve;
  /** The effective sample size of the known rows. */
  effectiveKnownCount: number;
  /** Set by calibration. Absent in a model file from an earlier release. */
  recall?: RecallCurve;
}

export interface RecallCurve {
  /** Maps the top rows' fraction of the sum of the probabilities to the fraction of the known rows that rank among them. */
  curve: Curve;
  /** The effective number of known rows that `curve` rests on. */
  sampleSize: number;
}
