import { TUNED } from '../../learners/tuned-parameters.ts';
import { FORESTS, GEOMETRY_WEIGHTS, PRIORS, PROSE_HALF_COUNT, SECOND_ROUND_PRIORS } from '../hyperparameters.ts';
import type { RefinedIteration } from '../iteration.ts';
import { computeVerdictFraction, type TrainingData } from '../training-data.ts';
import type { PendingGeometry } from './geometry.ts';

/** One member of the teacher ensemble. */
export interface BaseLearner {
  /** The weight before validation on the out-of-fold known rows. */
  prior: number;
  configure(pending: PendingGeometry): Promise<RefinedIteration['learner']>;
  /** Prefers the features with high gains in `FIRST_FOREST`. */
  focused?: boolean;
  /** Runs in the phase of the target class: probable positives join the known rows, against probable negatives. */
  informed?: boolean;
  geometryWeight?: number;
}

export const FIRST_FOREST: BaseLearner = { prior: PRIORS.forest, configure: async () => FORESTS.first };

/** Returns the learners of phase 0, in stages by what they await: nothing, the components, or the neighbor graph. */
export function listFirstRound(data: TrainingData): BaseLearner[][] {
  const define = (name: keyof typeof PRIORS, configure: BaseLearner['configure']): BaseLearner => {
    const geometryWeights: Record<string, number> = GEOMETRY_WEIGHTS;
    return { prior: PRIORS[name], geometryWeight: geometryWeights[name], focused: name === 'focused', configure };
  };
  const { tokenModelWeights, proseRatio = 0 } = data.targetEncoded ?? {};
  // The other learners see a prose column as two features, though it has as much information as many columns.
  // With more known rows, they learn to combine the columns' token features.
  const knownCount = data.labeledRows.filter((row) => data.labels[row] > 0).length / data.classes;
  const prior = PRIORS.tokens * (1 + (TUNED.proseWeight * proseRatio) / (1 + knownCount / PROSE_HALF_COUNT));
  return [
    tokenModelWeights ? [FIRST_FOREST, { prior, configure: async () => ({ kind: 'tokens' }) }] : [FIRST_FOREST],
    [
      define('focused', async () => FORESTS.focused),
      define('pca', async ({ geometry }) => ({ ...FORESTS.geometric, view: (await geometry).components })),
      define('linear', async ({ geometry }) => ({ kind: 'linear', moments: (await geometry).moments })),
    ],
    [
      define('smoothed', async ({ neighborhoods }) => ({ ...FORESTS.geometric, view: (await neighborhoods).smoothed })),
      define('graph', async ({ neighborhoods }) => ({ kind: 'graph', graph: (await neighborhoods).graph })),
    ],
  ];
}

/** Returns the informed forest and, if there are verdicts, the feedback forest. */
export function listSecondRound(data: TrainingData): BaseLearner[] {
  const informed = { prior: SECOND_ROUND_PRIORS.informed, informed: true, configure: async () => FORESTS.informed };
  const prior = SECOND_ROUND_PRIORS.feedback * computeVerdictFraction(data);
  return prior === 0 ? [informed] : [informed, { prior, configure: async () => ({ kind: 'feedback' }) }];
}
