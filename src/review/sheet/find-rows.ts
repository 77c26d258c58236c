import { sliceIndices } from '../../columns/slice-indices.ts';
import { HalflitError } from '../../errors.ts';
import { formatInteger, quoteValue } from '../../format-text.ts';
import { type Context, mapBlocks } from '../../pool/map-blocks.ts';
import type { Field } from '../../table/source.ts';
import { createMatchFilter, type FingerprintTask, type RowMatch, type SearchTargets } from './fingerprint.ts';
import { type Line, type SheetContents, toHeading } from './lines.ts';
import { type ReviewedInput, readTexts } from './reviewed-input.ts';

type MatchByRow = Map<number, RowMatch>;

/** Fingerprints `rows`, and reads only the blocks that contain them. */
export async function fingerprintRows(rows: number[], input: ReviewedInput, context: Context): Promise<MatchByRow> {
  const ascending = Float64Array.from(new Set(rows)).sort();
  const getTargets = (first: number, length: number): Int32Array => sliceIndices(ascending, first, length).indices;
  return new Map(
    await Array.fromAsync(iterateMatches(input, getTargets, context), (match) => [match.row, match] as const),
  );
}

/** Scans the whole input for `targets`, and returns the matches by fingerprint. */
export async function searchRows(
  targets: SearchTargets,
  input: ReviewedInput,
  context: Context,
): Promise<Map<number, RowMatch[]>> {
  const [matches, isKept] = [[] as RowMatch[], createMatchFilter(targets)];
  for await (const match of iterateMatches(input, () => targets, context)) if (isKept(match)) matches.push(match);
  return Map.groupBy(matches, ({ fingerprint }) => fingerprint);
}

async function* iterateMatches(
  { blocks, fields }: ReviewedInput,
  getTargets: (firstRow: number, length: number) => FingerprintTask['targets'],
  context: Context,
): AsyncGenerator<RowMatch> {
  const tasks = blocks.flatMap(({ block, labelling, firstRow, length }) => {
    const targets = getTargets(firstRow, length);
    return 'maxCounts' in targets || targets.length > 0 ? { block, labelling, fields, firstRow, targets } : [];
  });
  const results = mapBlocks(context, 'sampling', tasks, (task) => context.pool.run('fingerprintBlock', task));
  for await (const [matches, { firstRow }] of results) {
    for (const match of matches) yield { ...match, row: firstRow + match.row };
  }
}

/** Matches lines without a key by their `pu_row`, and checks any cells that they fill against the input. */
export async function findAddedRows(
  contents: SheetContents,
  lines: Line[],
  input: ReviewedInput,
  fields: Field[],
  context: Context,
): Promise<RowMatch[]> {
  const rows = lines.map(({ row }) => row);
  const [matchByRow, texts] = await Promise.all([
    fingerprintRows(rows, { ...input, fields }, context),
    readTexts(input, rows, context),
  ]);
  return lines.map(({ lineIndex, row }) => {
    const prefix = `line ${lineIndex + 1} of ${contents.path} is about row ${row + 1}`;
    const match = matchByRow.get(row);
    if (!match)
      throw new HalflitError(`${prefix}, but ${input.name} has ${formatInteger(input.rows)} rows. Correct its pu_row`);
    for (const [index, value] of texts.getCells(row).entries()) {
      const { name } = input.fields[index];
      const cell = contents.getCell(lineIndex, toHeading(name));
      if (!cell || cell === value || cell === `'${value}`) continue;
      throw new HalflitError(
        `${prefix}, has no pu_key, and gives ${quoteValue(cell)} for ${quoteValue(name)} where ${input.name} has ` +
          `${quoteValue(value)}. Correct its pu_row, or clear that cell if the row is right`,
      );
    }
    return match;
  });
}
