import { randomUUID } from 'node:crypto';
import { fitIsotonicCurve } from '../calibration/fit-isotonic-curve.ts';
import type { Column } from '../columns/column.ts';
import { pickRows } from '../columns/pick-rows.ts';
import type { FieldEncoding } from '../features/encoding.ts';
import { UNLABELED } from '../labels/label-counts.ts';
import { ORIGIN } from '../labels/sample.ts';
import { simplifyCurve } from '../math/curve.ts';
import { takeEvenlySpaced } from '../math/statistics.ts';
import { createIndexRange } from '../math/vectors.ts';
import { setUnseenFraction } from '../model/drift/fit-profiles.ts';
import type { Model } from '../model/model.ts';
import { PRIVACY } from '../model/privacy/parameters.ts';
import { removeRareValues, selectListedCategories, type TrainingRows } from '../model/privacy/remove-rare-values.ts';
import { createScorer } from '../model/scorer.ts';
import type { FitResult } from './fit-model.ts';

/** The model of `fit` without the tokens and categories that could identify a known row. */
export function exportPrivateModel(fit: FitResult): Model {
  const { model, trainingSet: set } = fit;
  const columns = new Map(set.columns.map(({ name, column }) => [name, column]));
  const allRows = createIndexRange(set.labels.length);
  const full: TrainingRows = { columns, rows: allRows, labels: set.labels, classCount: model.classes.length };
  const uniform = { ...full, rows: allRows.filter((row) => set.origins[row] !== ORIGIN.importance) };
  let hasChanged = false;
  const reduceEncoding = (fields: FieldEncoding[], training: TrainingRows): FieldEncoding[] => {
    const reduced = fields.map((field) => removeRareValues(field, training));
    hasChanged ||= reduced.some((field, index) => field !== fields[index]);
    return reduced;
  };
  const encoding = reduceEncoding(model.encoding, uniform);
  const stage = model.secondStage;
  const reduced: Model = {
    ...model,
    id: randomUUID(),
    encoding,
    secondStage: stage && { ...stage, encoding: reduceEncoding(stage.encoding, full) },
    referenceProfiles: model.referenceProfiles?.map((profile, index) => ({
      ...setUnseenFraction(profile, encoding[index]),
      categories: profile.categories && selectListedCategories(encoding[index].name, profile.categories, uniform),
    })),
  };
  return hasChanged ? recalibrateModel(reduced, fit, columns) : reduced;
}

/** Maps each score of `model` to the mean probability that `fit` gave the unlabeled rows with that score. */
function recalibrateModel(model: Model, { set, scores }: FitResult, columns: Map<string, Column>): Model {
  const unlabeled = [...set.labels.keys()].filter((row) => set.labels[row] === UNLABELED);
  if (unlabeled.length === 0) return model;
  const rows = Int32Array.from(takeEvenlySpaced(unlabeled, PRIVACY.maxCalibrationRows));
  const inputs = model.fields.map(({ name }) => pickRows(columns.get(name) as Column, rows));
  const { score } = createScorer(model).score(inputs, rows.length);
  const calibration = model.calibration.map((entry, k) => {
    const points = Array.from(rows, (row, i) => ({
      x: score[k][i],
      y: scores.probability[k][row],
      weight: set.weights[row],
    }));
    return { ...entry, curve: simplifyCurve(fitIsotonicCurve(points), ...PRIVACY.curveSimplification) };
  });
  return { ...model, calibration };
}
