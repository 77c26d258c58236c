export { addBoosted, findBestThreshold, splitLeaves, sumPairs } from './boost';
export { applyAlgebraicSigmoid, applyCurve, countByBounds, markMissing } from './curve';
export { addToRanges, sortIntoLeaves, sumRanges } from './deep-tree';
export { addScaled, multiplyMatrices, transposeMatrix } from './matrix';
export { multiplySparse, updateNearestNeighbors } from './neighbors';
export {
  addUniformNoise,
  applyActivation,
  applyActivationDerivative,
  applyAdamStep,
  applySoftmax,
  computeGradientPairs,
  computeOutputErrors,
} from './network';
export { sortFloats } from './sort';
export {
  accumulateRows,
  assignTokenIds,
  multiplyRuns,
  runCoordinateDescent,
  scoreLeaveOneOut,
  sumWeights,
} from './sparse';
export { tokenize } from './tokenize';
export { addLeafValues, findLeaves, gatherBytes, growTree, quantizeToBytes, sumByLeaf } from './tree';
