import { HalflitError } from '../errors.ts';
import type { selectCandidateFields } from '../features/candidate-fields.ts';
import { assignGroups, listGroupExclusions, readWithGroup } from '../features/find-group.ts';
import { formatList, quoteValue } from '../format-text.ts';
import type { CountedBlock, CountedTable } from '../labels/count-labels.ts';
import { UNLABELED } from '../labels/label-counts.ts';
import type { LabelOrigin } from '../labels/label-origin.ts';
import { relabelReviewedRows, type Sample, subtractVerdicts } from '../labels/sample.ts';
import type { WorkingSet } from '../labels/working-set.ts';
import type { Context } from '../pool/map-blocks.ts';
import type { GroupOrigin, LeftOut } from '../schemas/results.ts';
import { selectColumnsOnTable } from './select-columns.ts';

export interface SampledTable extends CountedTable {
  origin: LabelOrigin;
  /** With the selected columns only. */
  set: WorkingSet;
  leftOut: LeftOut[];
  group?: GroupOrigin;
}

/** Gathers the rows of `sample` from `blocks`, detects their groups, and selects the feature columns among `candidates.fields`. */
export async function readWorkingSet(
  table: CountedTable & { origin: LabelOrigin },
  blocks: CountedBlock[],
  sample: Sample,
  candidates: ReturnType<typeof selectCandidateFields> & { group?: string },
  context: Context,
): Promise<SampledTable> {
  const { fields, include } = candidates;
  const totals = subtractVerdicts(table.totals, sample.verdicts);
  const { columns, ids } = await readWithGroup({ ...table, blocks }, sample.rows, fields, candidates, context);
  // Once a review has found the hidden rows, the column that found them would look like a copy of the label.
  const labels = relabelReviewedRows(sample, UNLABELED);
  const unreviewed = {
    ...sample,
    labels,
    columns,
    classes: table.classes,
    totals: { ...totals, unlabeled: totals.unlabeled + sample.verdicts.length },
  };
  const { set, group } = assignGroups(unreviewed, ids, candidates);
  const selection = await selectColumnsOnTable(set, table.blocks, include, context);
  const leftOut = [...selection.leftOut, ...candidates.leftOut, ...listGroupExclusions(fields, group, include)];
  if (selection.columns.length === 0) {
    const [source, known] = table.origin.tables.map((each) => each.source);
    const reasons = leftOut.map(({ name, reason }) => `${quoteValue(name)} (${reason})`);
    const advice = known ? `If ${known.name} lists ids, add --id COLUMN` : 'Force one in with --include';
    throw new HalflitError(
      `${source.name} has no column to learn from${reasons.length ? `. Left out: ${formatList(reasons, 6)}. ${advice}` : ''}`,
    );
  }
  return {
    ...table,
    totals,
    set: { ...set, labels: sample.labels, totals, columns: selection.columns },
    leftOut,
    group,
  };
}
