import seedrandom from 'seedrandom';
import { label } from '../../dist/index.js';

/**
 * A seeded Gaussian table. Class k (from 1) has `known[k - 1]` known rows and the prevalence `shares[k - 1]` among the
 * unlabeled rows. Its mean is `gap` standard deviations from the negatives', in the first `useful` columns.
 */
export function simulateTable({
  unlabeled = 1_500,
  known = [50],
  shares = [0.25],
  negatives = 0,
  gap = 3,
  useful = 4,
  useless = 4,
  seed = 1,
} = {}) {
  const random = seedrandom(String(seed));
  const sampleNormal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const centers = known.map(() => {
    const direction = Array.from({ length: useful }, sampleNormal);
    return direction.map((value) => (gap * value) / Math.hypot(...direction));
  });
  const getClassName = (k) => (known.length > 1 ? `class ${String.fromCharCode(96 + k)}` : 'positive');
  const rows = [];
  const addRows = (count, truth, label) => {
    for (let i = 0; i < count; i++) {
      const values = Array.from({ length: useful + useless }, (_, column) => [
        `x${column}`,
        sampleNormal() + (centers[truth - 1]?.[column] ?? 0),
      ]);
      rows.push({
        order: random(),
        truth: truth ? getClassName(truth) : 'negative',
        row: { ...Object.fromEntries(values), label },
      });
    }
  };
  const hiddenCounts = shares.map((prevalence) => Math.round(prevalence * unlabeled));
  for (const [index, count] of known.entries()) {
    addRows(count, index + 1, getClassName(index + 1));
    addRows(hiddenCounts[index], index + 1, null);
  }
  addRows(unlabeled - hiddenCounts.reduce((a, b) => a + b), 0, null);
  addRows(negatives, 0, 'negative');
  rows.sort((a, b) => a.order - b.order);
  return { rows: rows.map(({ row }) => row), truth: rows.map(({ truth }) => truth) };
}

/** Labels a simulated table through the library, and adds selectors for its unlabeled rows. */
export async function labelSimulatedTable({ rows, truth }, options = {}) {
  const labelValues = [...new Set(rows.map((row) => row.label))].filter((value) => value !== null).sort();
  const positive = labelValues.filter((value) => value !== 'negative');
  const negative = labelValues.includes('negative') ? ['negative'] : undefined;
  const result = await label(rows, {
    label: 'label',
    positive: positive.length > 1 ? undefined : positive,
    negative,
    workers: 2,
    ...options,
  });
  const open = [...rows.keys()].filter((row) => rows[row].label === null);
  const computeFraction = (predicate, subset = open) => subset.filter(predicate).length / subset.length;
  const getRowsOfClass = (name) => open.filter((row) => truth[row] === name);
  return { ...result, open, part: computeFraction, of: getRowsOfClass, ...result.summary.classes[0] };
}

export function computeExactAuc(score, positives, negatives) {
  let concordantPairs = 0;
  for (const a of positives) for (const b of negatives) concordantPairs += Math.sign(score[a] - score[b]) / 2 + 0.5;
  return concordantPairs / positives.length / negatives.length;
}

/** The AUC of `scores` on the `open` rows of a generated table. */
export function measureAuc(scores: ArrayLike<number>, { truth, open }): number {
  const [positives, negatives] = [true, false].map((side) => open.filter((row) => truth[row] === side));
  return computeExactAuc(scores, positives, negatives);
}
