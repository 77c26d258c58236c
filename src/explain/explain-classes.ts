import type { Column } from '../columns/column.ts';
import { joinColumns } from '../columns/join-columns.ts';
import type { Candidate, ClassExplanation } from '../schemas/results.ts';
import { sortTopK } from '../scoring/top-k.ts';
import type { Run } from '../summary/run.ts';
import { createOutOfFoldScorer } from '../training/out-of-fold-scorer.ts';
import { analyzeClass, type ClassAnalysis } from './analyze-class.ts';
import { rankRows } from './class-ranking.ts';
import { describeRows } from './describe-rows.ts';
import type { RowCauses } from './find-causes.ts';
import { MIN_CANDIDATES } from './parameters.ts';
import { createFullScorer, createVariantScorer, type ScoreBatch } from './score-variants.ts';

const EMPTY_ANALYSIS: ClassAnalysis = { importances: [], candidates: [], mislabels: [] };

/** Explains each class that has a signal or too few known rows to test for one, and up to `count` of its most probable rows. */
export function explainClasses(run: Run, count: number): Promise<ClassExplanation[]> {
  const { histograms, summary } = run;
  const candidateLists = histograms.map(({ top }, index) =>
    sortTopK(top)
      .slice(0, summary.classes[index].signal || summary.classes[index].tooFewKnown ? count : 0)
      .filter(({ probability }, rank) => rank < MIN_CANDIDATES || probability > summary.options.low),
  );
  return explainCandidates(run, candidateLists);
}

/** Explains the candidates of each class. `brief` takes smaller samples and skips the search for mislabels. */
export async function explainCandidates(
  run: Run,
  candidateLists: Candidate[][],
  { brief = false } = {},
): Promise<ClassExplanation[]> {
  const { set, fit: fitResult } = run;
  const { fields } = fitResult.model;
  const tableIndexByRow = new Map(Array.from(set.rows, (row, tableIndex) => [row, tableIndex]));
  const unsampledRows = candidateLists.flat().flatMap(({ row }) => (tableIndexByRow.has(row) ? [] : row));
  const inputRows = [...new Set(unsampledRows)].sort((a, b) => a - b);
  for (const [position, row] of inputRows.entries()) tableIndexByRow.set(row, set.rows.length + position);
  const extraColumns = inputRows.length > 0 ? await run.readRows(inputRows) : undefined;
  const sampledColumns = new Map(set.columns.map(({ name, column }) => [name, column]));
  const table = fields.map(({ name }, position) => {
    const column = sampledColumns.get(name) as Column;
    return extraColumns ? joinColumns([column, extraColumns[position].column]) : column;
  });

  // If the model was discarded, every row is in the working set, and the out-of-fold learners score it.
  const modelScorer = fitResult.model.ensemble.networks.length > 0 ? createFullScorer(fitResult.model) : undefined;
  const outOfFold = createOutOfFoldScorer(fitResult);
  const analyses: ClassAnalysis[] = [];
  for (const [index, list] of candidateLists.entries()) {
    const scoreOutOfFold: ScoreBatch = (columns, subjects) => outOfFold.score(columns, subjects)[index];
    const scoreWithModel: ScoreBatch = (columns, subjects) =>
      modelScorer?.score(columns, subjects.length).score[index] ?? scoreOutOfFold(columns, subjects);
    const scorers = {
      model: createVariantScorer(table, run.pool, scoreWithModel),
      outOfFold: createVariantScorer(table, run.pool, scoreOutOfFold),
    };
    const rows = list.map(({ row }) => tableIndexByRow.get(row) as number);
    const ranking = rankRows(set, fitResult.scores, index);
    analyses.push(rows.length > 0 ? await analyzeClass(table, ranking, rows, scorers, brief) : EMPTY_ANALYSIS);
  }

  const neighbors = analyses.flatMap(({ candidates }) => candidates.map(({ nearest }) => nearest));
  const mentioned = analyses.flatMap(({ candidates, mislabels }): RowCauses[] => [...candidates, ...mislabels]);
  mentioned.push(...neighbors.map((row) => ({ row, causes: [] })));
  const { getRowName, buildReasons } = await describeRows(run, [...set.rows, ...inputRows], mentioned);
  return analyses.map(({ importances, candidates, mislabels }, index) => ({
    name: set.classes[index],
    importance: importances.map(({ profile, fall, error }) => ({ column: fields[profile.index].name, fall, error })),
    candidates: candidates.map(({ row, causes, nearest }, position) => ({
      ...candidateLists[index][position],
      ...getRowName(row),
      reasons: buildReasons(row, causes, index),
      resembles: getRowName(nearest),
    })),
    doubts: mislabels.map(({ row, causes, score, rank }) => ({
      ...getRowName(row),
      score,
      outranked: 1 - rank,
      reasons: buildReasons(row, causes, index),
    })),
  }));
}
