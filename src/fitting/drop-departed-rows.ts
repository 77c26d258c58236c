// Departed rows are trained on, but every estimate is about the present input. They are the last rows of a working set.
import type { NamedColumn } from '../columns/column.ts';
import { pickRows } from '../columns/pick-rows.ts';
import type { Ranking } from '../estimation/histograms.ts';
import { ORIGIN } from '../labels/sample.ts';
import type { WorkingSet } from '../labels/working-set.ts';
import { createIndexRange } from '../math/vectors.ts';
import type { TrainingResult } from '../training/train.ts';

export function dropDepartedRows(set: WorkingSet): WorkingSet {
  const length = set.origins.indexOf(ORIGIN.departed);
  if (length < 0) return set;
  const indices = createIndexRange(length);
  const truncateColumn = (named: NamedColumn): NamedColumn => ({ ...named, column: pickRows(named.column, indices) });
  return {
    ...set,
    rows: set.rows.subarray(0, length),
    labels: set.labels.subarray(0, length),
    origins: set.origins.subarray(0, length),
    weights: set.weights.subarray(0, length),
    groups: set.groups?.subarray(0, length),
    columns: set.columns.map(truncateColumn),
    groupColumn: set.groupColumn && truncateColumn(set.groupColumn),
  };
}

/** `trained` without the departed rows, in its set and in everything that is parallel to it. */
export function dropDepartedScores(trained: TrainingResult): TrainingResult {
  const set = dropDepartedRows(trained.set);
  if (set === trained.set) return trained;
  const truncate = (values: Float32Array): Float32Array => values.subarray(0, set.rows.length);
  const truncateRanking = (ranking: Ranking): Ranking => ({
    ...ranking,
    average: truncate(ranking.average),
    outOfFold: truncate(ranking.outOfFold),
    verdictFree: ranking.verdictFree && truncate(ranking.verdictFree),
  });
  return {
    ...trained,
    set,
    scores: trained.scores.map(truncateRanking),
    rankings: trained.rankings.map(truncateRanking),
    studentScores: trained.studentScores?.map(truncate),
    overriddenRows: trained.overriddenRows.filter((row) => row < set.rows.length),
  };
}
