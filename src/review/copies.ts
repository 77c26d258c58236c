// Copies are rows that are equal in every column but the id and the label, and too detailed to be so by coincidence.
import type { NamedColumn } from '../columns/column.ts';
import { NEGATIVE, UNLABELED } from '../labels/label-counts.ts';
import type { ReviewState } from '../labels/sample.ts';
import type { WorkingSet } from '../labels/working-set.ts';
import type { Context } from '../pool/map-blocks.ts';
import type { ReviewCandidate } from './candidates.ts';
import type { MergedRow } from './merge-answers.ts';
import { COPIES } from './parameters.ts';
import { fingerprintRows, searchRows } from './sheet/find-rows.ts';
import { computeFingerprints, type RowMatch } from './sheet/fingerprint.ts';
import type { ReviewedInput } from './sheet/reviewed-input.ts';

/** Rows of a few categories, counts or flags are often equal without being the same thing. */
function isDistinctive(values: (string | number)[]): boolean {
  const fractions = new Set(values.map(Number).filter((value) => Number.isFinite(value) && !Number.isInteger(value)));
  const isProse = (value: string | number): boolean =>
    (String(value)
      .slice(0, 8 * COPIES.minLetterCount)
      .match(/\p{L}/gu)?.length ?? 0) >= COPIES.minLetterCount;
  return fractions.size >= COPIES.minFractionCount || values.some(isProse);
}

/** Adds to `state` each unlabeled copy of one of `rows` that has no line of its own, with that row's answer. */
export async function addCopies(
  state: ReviewState,
  rows: MergedRow[],
  input: ReviewedInput,
  context: Context,
): Promise<ReviewState> {
  const content = { ...input, fields: input.fields.filter(({ name }) => name !== input.id) };
  const originals = rows.filter(
    ({ record, label, answer }) =>
      (label === UNLABELED || typeof answer === 'number') &&
      record &&
      isDistinctive(content.fields.map(({ name }) => record.values.texts.get(name) ?? '')),
  );
  if (originals.length === 0) return state;
  const matchByRow = await fingerprintRows(
    originals.map(({ row }) => row),
    content,
    context,
  );
  const byFingerprint = Map.groupBy(
    originals,
    ({ row }) => (matchByRow.get(row) as RowMatch).exactFingerprint as number,
  );
  const maxCounts = new Map(matchByRow.values().map(({ fingerprint }) => [fingerprint, COPIES.maxCount]));
  const found = await searchRows({ maxCounts, exactFingerprints: new Set(byFingerprint.keys()) }, content, context);
  const queriedRows = new Set(rows.map(({ row }) => row));
  const result = { ...state, verdicts: [...state.verdicts], open: [...state.open], unsure: [...state.unsure] };
  for (const { row, label, exactFingerprint } of [...found.values()].flat()) {
    const group = byFingerprint.get(exactFingerprint as number);
    if (!group || label !== UNLABELED || queriedRows.has(row)) continue;
    // The copy was in the population of its original's round, and leaves that of the next.
    const query = { row, chance: 1, round: Math.min(...group.map(({ round }) => round)) + 1, isCopy: true };
    const [answer = 'open', otherAnswer] = new Set(
      group.flatMap((each) => (each.answer === 'open' ? [] : each.answer)),
    );
    if (typeof answer === 'number' && otherAnswer === undefined) result.verdicts.push({ ...query, label: answer });
    else result[answer === 'open' ? 'open' : 'unsure'].push(query);
  }
  return result;
}

/**
 * The ranked `candidates` with a lower probability for each copy of a known row, whose verdict would tell nothing new,
 * and for each copy of an earlier candidate. Only the features are compared.
 */
export function discountCopies(candidates: ReviewCandidate[], { columns, labels }: WorkingSet): ReviewCandidate[] {
  const fingerprints = computeFingerprints(columns, labels.length, true);
  const [known, seen] = [new Set(fingerprints.filter((_, index) => labels[index] > NEGATIVE)), new Set<number>()];
  const cache = new Map<number, boolean>();
  return candidates.map((candidate) => {
    const fingerprint = fingerprints[candidate.index];
    const discount = seen.has(fingerprint) ? COPIES.repeatDiscount : known.has(fingerprint) ? COPIES.knownDiscount : 1;
    seen.add(fingerprint);
    const isCopy =
      discount < 1 && cache.getOrInsertComputed(fingerprint, () => isDistinctive(readCells(columns, candidate.index)));
    return isCopy ? { ...candidate, probability: discount * candidate.probability } : candidate;
  });
}

function readCells(columns: NamedColumn[], index: number): (string | number)[] {
  return columns.map(({ column }) =>
    column.kind === 'text' ? (column.dictionary[column.codes[index]] ?? '') : column.values[index],
  );
}
