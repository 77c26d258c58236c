// Written by scripts/fit-calibration.ts.
import type { PriorWeights } from './posterior.ts';

export const PRIOR_WEIGHTS: PriorWeights = {
  intercept: [-0.84, 0.84],
  isZero: [1.13, 0.99],
  nearZero: [-0.48, -1.21],
  boundZScore: [-0.68, -1.12],
  misfit: [-0.37, -0.12],
  knownAtCut: [1.63, -0.09],
  knownAboveCut: [1.24, 0.18],
  mismatch: [-2.48, -0.08],
  gap: [1.3, -0.38],
  margin: [0.4, -0.49],
  logSpacing: [1.03, 0.17],
  separation: [0.23, -0.58],
  knownRankStd: [-0.57, 0.57],
  knownScarcity: [-0.91, 0.91],
};
