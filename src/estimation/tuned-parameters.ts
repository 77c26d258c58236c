// Written by scripts/fit-calibration.ts.
import type { TunedParameters } from './parameters.ts';

export const TUNED_PARAMETERS: TunedParameters = {
  minLogRatio: -0.2,
  lowTail: 0.14,
  highTail: 0.01,
  maxZeroMass: 0.05,
  centralLevel: 0.55,
  centralRadius: 0.2,
  prevalenceTilt: 3,
  conservativeLevel: 0.25,
};
