import type { Column } from '../columns/column.ts';
import { pickRows } from '../columns/pick-rows.ts';
import { UNLABELED } from '../labels/label-counts.ts';
import { ORIGIN, type Sample } from '../labels/sample.ts';
import { selectTop, takeEvenlySpaced } from '../math/statistics.ts';
import type { FieldEncoding, InteractionKey } from './encoding.ts';
import { INTERACTIONS } from './parameters.ts';
import { combineHashes, hashKey } from './token-inputs.ts';

/** A combination of `keys`, with the rates at which two known rows, and a known and an unlabeled row, share its value. */
interface Combination {
  keys: InteractionKey[];
  /** Of the known rows, then of the unlabeled ones. */
  hashes: Float64Array;
  knownRate: number;
  backgroundRate: number;
  /** The fraction of the unlabeled rows that share the value of a known row. */
  coverage: number;
}

/** `excess` counts the pairs of known rows that share the value, beyond what the keys explain apart. */
type Candidate = Combination & { excess: number; zScore: number };

/** Adds to `encoding` the combinations of ids, categories and periods that known rows share unusually often. */
export function addInteractions(encoding: FieldEncoding[], columns: Column[], sample: Sample): FieldEncoding[] {
  const { maxCount, maxKeys, maxPairs, minZScore, minExcess, maxTimeCoverage } = INTERACTIONS;
  const isAnchor = ({ fieldIndex }: InteractionKey): boolean => encoding[fieldIndex].tokenWeights !== undefined;
  const keys = selectTop(listKeys(encoding), maxKeys, (key) => Number(isAnchor(key)));
  if (!keys.some(isAnchor)) return encoding;
  const [known, unlabeled] = sampleRows(sample);
  const rows = Int32Array.from([...known, ...unlabeled]);
  const sampled = columns.map((column, index) =>
    keys.some((key) => key.fieldIndex === index) ? pickRows(column, rows) : column,
  );
  const pairCount = (known.length * (known.length - 1)) / 2;
  const singles = keys
    .map((key) => measureMatches([key], hashKey(encoding, sampled, key), known.length))
    .filter(({ knownRate }) => knownRate * pairCount >= minExcess);
  const extend = (parent: Combination, single: Combination): Candidate[] => {
    const joined = [...parent.keys, ...single.keys];
    if (!joined.some(isAnchor) || parent.keys.some(({ fieldIndex }) => fieldIndex === single.keys[0].fieldIndex))
      return [];
    const combination = measureMatches(joined, combineHashes(parent.hashes, single.hashes), known.length);
    const lifts = [parent, single].map(({ knownRate, backgroundRate }) => Math.max(1, knownRate / backgroundRate));
    const expected = pairCount * combination.backgroundRate * lifts[0] * lifts[1];
    const excess = pairCount * combination.knownRate - expected;
    return [{ ...combination, excess, zScore: excess / Math.sqrt(expected + 1) }];
  };
  const pairs = singles.flatMap((single, index) => singles.slice(0, index).flatMap((parent) => extend(parent, single)));
  const triples = selectTop(pairs, maxPairs, ({ zScore }) => zScore).flatMap((pair) =>
    singles.flatMap((single) => extend(pair, single)),
  );
  // If most rows shared a period with a known row, the lack of one would reveal where the labels lag.
  const accepted = [...pairs, ...triples].filter(
    ({ keys: joined, excess, zScore, coverage }) =>
      zScore >= minZScore &&
      excess >= minExcess &&
      (coverage <= maxTimeCoverage || joined.every(({ period }) => !period)),
  );
  const byFields = Map.groupBy(
    selectTop(accepted, Infinity, ({ zScore }) => zScore),
    ({ keys: joined }) => String(joined.map(({ fieldIndex }) => fieldIndex).sort()),
  );
  const result = [...encoding];
  for (const [{ keys: joined }] of byFields.values().take(maxCount)) {
    const { fieldIndex } = joined.find(isAnchor) as InteractionKey;
    const { tokenWeights, interactions = [] } = result[fieldIndex];
    if (tokenWeights)
      result[fieldIndex] = { ...result[fieldIndex], interactions: [...interactions, { keys: joined, tokenWeights }] };
  }
  return result;
}

function listKeys(encoding: FieldEncoding[]): InteractionKey[] {
  return encoding.flatMap((field, fieldIndex): InteractionKey[] => {
    if (field.kind === 'time') return field.periods.map((period) => ({ fieldIndex, period }));
    const isKey = field.kind === 'tokens' ? field.style !== 'prose' : field.kind === 'text' || field.tokenWeights;
    return isKey ? [{ fieldIndex }] : [];
  });
}

/** Returns one positive row of each group, and uniformly sampled unlabeled rows. */
function sampleRows({ labels, origins, groups }: Sample): number[][] {
  const rows = [...labels.keys()];
  const byGroup = Map.groupBy(
    rows.filter((row) => labels[row] > 0),
    (row) => groups?.[row] ?? row,
  );
  return [
    Array.from(byGroup.values(), ([row]) => row),
    rows.filter((row) => labels[row] === UNLABELED && origins[row] === ORIGIN.uniform),
  ].map((selected) => takeEvenlySpaced(selected, INTERACTIONS.sampleSize));
}

function measureMatches(keys: InteractionKey[], hashes: Float64Array, knownCount: number): Combination {
  const counts = new Map<number, number>();
  let [knownMatches, backgroundMatches, coveredCount] = [0, 0, 0];
  for (let row = 0; row < hashes.length; row++) {
    if (Number.isNaN(hashes[row])) continue;
    const count = counts.get(hashes[row]) ?? 0;
    if (row < knownCount) {
      knownMatches += count;
      counts.set(hashes[row], count + 1);
    } else {
      backgroundMatches += count;
      coveredCount += Math.sign(count);
    }
  }
  const unlabeledCount = hashes.length - knownCount;
  return {
    keys,
    hashes,
    knownRate: knownMatches / ((knownCount * (knownCount - 1)) / 2),
    backgroundRate: (backgroundMatches + 1) / (knownCount * unlabeledCount),
    coverage: coveredCount / unlabeledCount,
  };
}
