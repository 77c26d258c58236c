import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { HalflitError } from '../errors.ts';
import { UNLABELED } from '../labels/label-counts.ts';
import { subtractVerdicts } from '../labels/sample.ts';
import type { Context } from '../pool/map-blocks.ts';
import { addCopies } from './copies.ts';
import { type MergedAnswers, mergeAnswers } from './merge-answers.ts';
import type { LabelledTable } from './sheet/reviewed-input.ts';
import { applyAnswers, openVerdictFile, type VerdictFile } from './sheet/verdict-file.ts';
import { getLatestRound } from './state.ts';

/** The sheets of all reviewers, and what they say together. */
export interface OpenReview extends MergedAnswers {
  files: VerdictFile[];
}

/** Reads the sheets at `paths` and their stores, or throws. It writes nothing. */
export async function openReview(
  paths: string[],
  table: LabelledTable,
  context: Context,
  { mayBeNew = false, randomSample = false, restore = false } = {},
): Promise<OpenReview> {
  const realPaths = paths.map((path) => (existsSync(path) ? realpathSync(path) : resolve(path)));
  const repeated = paths.find((_, index) => realPaths.indexOf(realPaths[index]) < index);
  if (repeated !== undefined) throw new HalflitError(`--verdicts names ${repeated} twice. Give each file once`);
  let files: VerdictFile[] = [];
  for (const path of paths) files.push(await openVerdictFile(path, table, context, { mayBeNew, restore }));
  if (randomSample) {
    const declaredSample = declareSample(mergeAnswers(files), table);
    files = files.map((file) => applyAnswers({ ...file, declaredSample }, file.initialLines));
  }
  const merged = mergeAnswers(files);
  const [{ input, export: present }] = files;
  const state = present.hasCopies ? await addCopies(merged.state, merged.rows, input, context) : merged.state;
  return { ...merged, state, files };
}

/** The added lines as a new round: a simple random sample of the rows that have no label and no earlier line. */
function declareSample({ state, rows }: MergedAnswers, table: LabelledTable): VerdictFile['declaredSample'] {
  const sampleSize = rows.filter(({ key, label }) => !key && label === UNLABELED).length;
  const { unlabeled, known } = subtractVerdicts(table.totals, state.verdicts);
  const population = unlabeled - state.open.length - state.unsure.length + sampleSize;
  const design = {
    draw: { population, maxWeight: population / sampleSize },
    knownCount: known.reduce((sum, count) => sum + count),
  };
  return sampleSize > 0
    ? { round: getLatestRound(state) + 1, inclusionProbability: sampleSize / population, design }
    : undefined;
}
