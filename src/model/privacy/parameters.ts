// The constants of a saved model's privacy. Each was chosen by hand.

export const PRIVACY = {
  /** A token or category keeps a weight of its own for a class from this many of the class's known rows. */
  minKnownRows: 3,
  /** Any other token is stored only if this many rows that are not known have it. */
  minOtherRows: 3,
  /** A category with this fraction of the rows that are not known describes a population, not an individual. */
  minPopulationFraction: 0.05,
  /**
   * A class with under `knownRows` known rows would keep almost no token. So a token that is in `minRows` and in
   * `minFraction` of the rows that are not known keeps its weight for that class.
   */
  smallClass: { knownRows: 10, minRows: 10, minFraction: 0.005 },
  /** Such a class gets a warning if its `topRows` have a mean rank under `minRank` in the reduced model. */
  retention: { topRows: 20, minRank: 0.8 },
  /** The limit on the unlabeled rows that recalibrate the reduced model. */
  maxCalibrationRows: 20_000,
  /** The `tolerance` and `maxPoints` of `simplifyCurve` for the recalibrated curve. */
  curveSimplification: [2e-4, 64],
} as const;
