import type { IndexedBlock } from '../columns/read-rows.ts';
import { HalflitError } from '../errors.ts';
import { formatInteger, formatList, quoteValue } from '../format-text.ts';
import { LIMITS } from '../limits.ts';
import { type Context, mapBlocks } from '../pool/map-blocks.ts';
import type { BlockCounts } from './count-block.ts';
import { KNOWN_RAW_LABEL } from './known-ids.ts';
import { UNLABELED } from './label-counts.ts';
import type { LabelMapping, RawLabelMap } from './label-mapping.ts';
import type { LabelOrigin } from './label-origin.ts';
import type { Labelling } from './label-rule.ts';

export interface CountedBlock extends IndexedBlock {
  labelling: Labelling;
  /** Row counts, indexed by `label - UNLABELED`. */
  counts: number[];
}

export interface CountedTable extends LabelMapping {
  /** The input's blocks, then those of the table of known rows. */
  blocks: CountedBlock[];
}

/** The first pass: counts the raw label values of every block, and maps them to labels with `interpret`. */
export async function countLabels(
  origin: LabelOrigin,
  interpret: (counts: RawLabelMap) => LabelMapping,
  context: Context,
): Promise<CountedTable> {
  const tasks = origin.tables.flatMap(({ source, rule }) => source.blocks.map((block) => ({ block, rule })));
  const blockCounts: BlockCounts[] = [];
  const totalCounts: RawLabelMap = new Map();
  for await (const [result] of mapBlocks(context, 'counting', tasks, (task) => context.pool.run('countBlock', task))) {
    blockCounts.push(result);
    for (const [rawLabel, rows] of result.counts) totalCounts.set(rawLabel, (totalCounts.get(rawLabel) ?? 0) + rows);
    if (totalCounts.size <= LIMITS.labelValues) continue;
    const examples = [...totalCounts.keys()].slice(0, 4).flatMap((rawLabel) => rawLabel ?? []);
    throw new HalflitError(
      `${origin.name} holds more than ${formatInteger(LIMITS.labelValues)} different values, such as ${formatList(examples.map(quoteValue))}. ` +
        'Name the column that marks the known rows with --label',
    );
  }
  const { source } = origin.tables[0];
  if (blockCounts.slice(0, source.blocks.length).every(({ counts }) => counts.size === 0)) {
    throw new HalflitError(`${source.name} has no rows`);
  }
  checkKnownTable(origin, totalCounts);
  const mapping = interpret(totalCounts);

  let firstRow = 0;
  const blocks = tasks.map(({ block, rule }, index): CountedBlock => {
    const counts = Array<number>(mapping.classes.length - UNLABELED + 1).fill(0);
    for (const [rawLabel, rows] of blockCounts[index].counts)
      counts[(mapping.labels.get(rawLabel) as number) - UNLABELED] += rows;
    const length = counts.reduce((sum, rows) => sum + rows);
    firstRow += length;
    const labelling = { rule, labels: mapping.labels, sparse: blockCounts[index].sparse };
    return { block, firstRow: firstRow - length, length, counts, labelling };
  });
  return { ...mapping, blocks };
}

/** Validates `--known`. Runs before the label mapping, whose errors would refer to a label column. */
function checkKnownTable({ name, label, id, ids, tables }: LabelOrigin, totalCounts: RawLabelMap): void {
  const unmatched = ids?.listUnmatched() ?? [];
  if (id && unmatched.length > 0 && !ids?.lookup.matched.includes(1)) {
    throw new HalflitError(
      `none of the known ids, such as ${formatList(unmatched.slice(0, 3).map(quoteValue))}, is in column ${quoteValue(id.name)} of ` +
        `${tables[0].source.name}. Check --id, and that both files write ids the same way`,
    );
  }
  if (label) return;
  const knownCount = totalCounts.get(KNOWN_RAW_LABEL) ?? 0;
  if (knownCount === 0) throw new HalflitError(`${name} gives no known row, and learning needs at least one`);
  if (!totalCounts.has(null)) throw new HalflitError(`${name} holds the id of every row, so no row is unlabeled`);
}
