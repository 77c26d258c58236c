// A sort or a shift of only some columns leaves each key beside another row's verdict.
import { HalflitError } from '../../errors.ts';
import { quoteValue } from '../../format-text.ts';
import { normalizeCell } from '../matching/compare-cells.ts';
import type { QueryRecord } from '../store/queries.ts';
import { formatInclusionProbability } from './key.ts';
import { formatLineNumbers, getLineId, type Line, type SheetContents, toHeading } from './lines.ts';

/** Fewer changed verdicts that happen to keep their counts are taken for corrections. */
const MIN_SORTED_VERDICTS = 6;

type ExpectedCell = (record: QueryRecord) => string | undefined;

/**
 * Throws if a column's cells have moved between lines: most cells that differ from their record hold what another such
 * cell should. Rounding and reformatting never give that, since they leave their own results unchanged.
 */
export function assertLinesAreWhole(contents: SheetContents, records: Map<string, QueryRecord>): void {
  const { path, sheet } = contents;
  const recorded = contents.lines.flatMap((line) => {
    const record = records.get(getLineId(line));
    return record ? { line, record } : [];
  });
  const names = new Set(
    [recorded[0], recorded.at(-1)].flatMap((entry) => [...(entry?.record.values.texts.keys() ?? [])]),
  );
  const columns: [string, ExpectedCell][] = [
    ...Array.from(names, (name): [string, ExpectedCell] => [toHeading(name), ({ values }) => values.texts.get(name)]),
    ['pu_reasons', ({ explanation }) => explanation.pu_reasons],
    ['pu_round', ({ round }) => String(round)],
    ['pu_chance', ({ inclusionProbability }) => formatInclusionProbability(inclusionProbability)],
  ];
  for (const [heading, getExpected] of columns) {
    const column = contents.findColumn(heading);
    if (column < 0) continue;
    const mismatches: { line: Line; cell: string; expected: string }[] = [];
    for (const { line, record } of recorded) {
      const [text, expectedText] = [sheet.rows[line.lineIndex][column] ?? '', getExpected(record)];
      if (expectedText === undefined || text === expectedText) continue;
      const [cell, expected] = [normalizeCell(text), normalizeCell(expectedText)];
      if (cell !== expected) mismatches.push({ line, cell, expected });
    }
    const unclaimed = Map.groupBy(mismatches, ({ expected }) => expected);
    const moved = mismatches.filter(({ cell }) => unclaimed.get(cell)?.pop());
    if (moved.length < 2 || 2 * moved.length <= mismatches.length) continue;
    throw new HalflitError(
      `${formatLineNumbers(moved.map(({ line }) => line))} of ${path} have the ${quoteValue(heading)} of other lines, so ` +
        'their verdicts may be on other rows. Undo the sort or shift of only some columns, or put back an earlier copy',
    );
  }
}

/** Throws if `changes` only rearrange stored verdicts, and leave the `verdict` column sorted. */
export function assertVerdictsAreUnsorted(
  { path, lines }: SheetContents,
  changes: { line: Line; before: string; after: string }[],
): void {
  if (changes.length < MIN_SORTED_VERDICTS) return;
  const [before, after] = (['before', 'after'] as const).map((key) => changes.map((change) => change[key]).sort());
  const runCount = lines.filter(({ answer }, index) => answer !== lines[index - 1]?.answer).length;
  if (String(before) !== String(after) || runCount > new Set(lines.map(({ answer }) => answer)).size) return;
  throw new HalflitError(
    `${formatLineNumbers(changes.map(({ line }) => line))} of ${path} have swapped verdicts, as after a sort of the ` +
      'verdict column alone. Undo that sort or, if the changes are meant, sort all columns by pu_row',
  );
}
