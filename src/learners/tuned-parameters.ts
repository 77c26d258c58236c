// `npm run tune-ranking` writes these values. It changes them while it searches, so read them at the time of use.

export const TUNED = {
  /** The weight C of a known row's loss in the model of tokens, relative to an L2 penalty of 1. */
  cost: 0.3,
  /** The total cost of the unlabeled rows, as a multiple of that of the known rows. */
  unlabeledCostRatio: 2,
  /** Scales the IDF of a subword or a word pair, since each word has several. */
  secondaryTokenWeight: 0.5,
  /** That scale falls with the square root of a column's mean token count, beyond this many. */
  shortTextLength: 200,
  /** Where columns share the weights of their words, this scales the weights that each has for itself. */
  ownTokenWeight: 0.2,
  /** Such a column's part in the shared weights is its length over the longest column's, to this power. */
  lengthExponent: 0.3,
  /** The prior weight of the similarity in tokens, where the support vector machine has 1. */
  tokenSimilarityWeight: 3,
  /** The same for the similarity in topics. */
  topicSimilarityWeight: 1.5,
  /** Both prior weights halve at this many known rows. */
  similarityHalfCount: 4,
  /** The unlabeled rows that join the centroid of the known rows. */
  neighborCount: 25,
  /** Their total weight, in known rows. */
  neighborWeight: 2,
  /** Raises the prior weight of the tokens in the teacher ensemble, in proportion to the prose columns. */
  proseWeight: 60,
  /** In a period, only the known rows beyond this many Poisson standard deviations above the expected count add weight. */
  burstZScore: 1.6,
};
