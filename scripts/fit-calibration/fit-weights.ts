import { type CountBin, PRIOR_FEATURES } from '../../src/estimation/count-bins.ts';
import { computeComponentMasses, type PriorWeights, UNINFORMATIVE_WEIGHTS } from '../../src/estimation/posterior.ts';
import { sumValues } from '../../src/estimation/statistics.ts';
import type { PreparedProblem } from './evaluate-estimator.ts';

/** `trueBin` is the index of the bin that holds the true count, or -1 if that exceeds the upper bound. */
interface PriorExample {
  bins: CountBin[];
  rowCount: number;
  trueBin: number;
}

/** Chosen by hand. The moving averages' rates are Adam's `1 - beta1` and `1 - beta2`. */
const ADAM = {
  stepCount: 3_000,
  batchSize: 32,
  learningRate: 0.05,
  weightDecay: 0.001,
  meanRate: 0.1,
  squareRate: 0.01,
};

/** Maximizes the prior probability of the true counts, by Adam on random minibatches. */
export function fitPriorWeights(problems: PreparedProblem[], random: () => number): PriorWeights {
  const { stepCount, batchSize, learningRate, weightDecay, meanRate, squareRate } = ADAM;
  const examples = problems.map(buildExample).filter(({ trueBin }) => trueBin >= 0);
  const createZeros = (): PriorWeights => structuredClone(UNINFORMATIVE_WEIGHTS);
  const [weights, means, squares] = [createZeros(), createZeros(), createZeros()];
  // Initializes component 0 as the pure top, which prevents label switching between fits.
  weights.logSpacing[0] = 1;
  weights.mismatch[0] = -3;
  for (let step = 1; step <= stepCount; step++) {
    const gradient = createZeros();
    for (let i = 0; i < batchSize; i++)
      addGradient(gradient, examples[Math.floor(random() * examples.length)], weights);
    for (const name of PRIOR_FEATURES) {
      for (const k of [0, 1]) {
        const derivative = gradient[name][k] / batchSize - weightDecay * weights[name][k];
        means[name][k] += meanRate * (derivative - means[name][k]);
        squares[name][k] += squareRate * (derivative * derivative - squares[name][k]);
        const rms = Math.sqrt(squares[name][k] / (1 - (1 - squareRate) ** step)) + 1e-6;
        weights[name][k] += (learningRate * (1 - step / stepCount) * means[name][k]) / rms;
      }
    }
  }
  for (const name of PRIOR_FEATURES) weights[name] = weights[name].map((weight) => Number(weight.toFixed(2)));
  return weights;
}

function buildExample({ evidence: { histograms, bins }, hiddenCount }: PreparedProblem): PriorExample {
  const trueBin = bins.findIndex(({ to }) => to > hiddenCount / histograms.unitWeight);
  return { bins, rowCount: sumValues(histograms.unlabeled), trueBin };
}

function addGradient(gradient: PriorWeights, { bins, rowCount, trueBin }: PriorExample, weights: PriorWeights): void {
  const masses = bins.map((bin) => computeComponentMasses(bin, rowCount, weights));
  const total = sumValues(masses.map(sumValues));
  for (const [i, { features }] of bins.entries()) {
    const factor = (i === trueBin ? 1 / sumValues(masses[i]) : 0) - 1 / total;
    for (const name of PRIOR_FEATURES)
      for (const k of [0, 1]) gradient[name][k] += factor * masses[i][k] * features[name];
  }
}
