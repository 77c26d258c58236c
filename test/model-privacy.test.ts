import { chmodSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fitIsotonicCurve } from '../src/calibration/fit-isotonic-curve.ts';
import { createRowRunner } from './helpers/run-on-rows.ts';
import { computeExactAuc } from './helpers/simulate.ts';
import { generateTable } from './helpers/synthetic-cells.ts';

const { path, write, runOnRows } = createRowRunner();
const spellName = (index: number): string =>
  [...((index + 1) * 104_729).toString(20)].map((digit) => 'bacedifogukalemiport'[Number.parseInt(digit, 20)]).join('');
const [PERSON_COUNT, SUSPECT_COUNT] = [700, 200];

test.each([
  ['ids', (person) => `P${10_000 + person}`],
  ['words', (person) => `letter from ${spellName(person)}`],
  ['addresses', (person) => `${spellName(person)}@example.org`],
])('scores of candidate %s identify the known rows only with --keep-rare-values', async (_, formatValue) => {
  // The positives come from some of the people, so the model has a reason to use the column.
  const { rows } = generateTable(
    (isPositive, { normal, below }) => ({
      x: normal() + 1.5 * +isPositive,
      who: formatValue(below(isPositive ? SUSPECT_COUNT : PERSON_COUNT)),
    }),
    { rows: 2_500, known: 100 },
  );
  // Every candidate is in the table, so a missing token would identify a known row as well as a high weight does.
  const suspects = new Set(Array.from({ length: SUSPECT_COUNT }, (_, person) => formatValue(person)));
  const candidates = [...suspects.intersection(new Set(rows.map(({ who }) => who)))];
  const known = new Set(rows.filter(({ label }) => label).map(({ who }) => who));
  const [members, others] = [true, false].map((side) =>
    [...candidates.keys()].filter((i) => known.has(candidates[i]) === side),
  );
  const measureProbeAuc = async (...options: string[]): Promise<number> => {
    await runOnRows('label', rows, '--save-model', path('model'), ...options);
    const { output } = await runOnRows(
      'predict',
      candidates.map((who) => ({ x: 1, who })),
      '--model',
      path('model'),
    );
    return computeExactAuc(
      output.map((row) => Number(row.pu_score)),
      members,
      others,
    );
  };
  expect(Math.abs((await measureProbeAuc()) - 0.5)).toBeLessThan(0.15);
  expect(Math.abs((await measureProbeAuc('--keep-rare-values')) - 0.5)).toBeGreaterThan(0.3);
});

test('a small category with two known rows is not stored, and only the owner can read the file', async () => {
  const { rows } = generateTable((isPositive, { normal, oneOf }) => ({
    x: normal() + 2 * +isPositive,
    ward: oneOf(['north', 'south', 'east']),
  }));
  for (const row of [...rows.filter(({ label }) => label).slice(0, 2), rows.find(({ label }) => !label)])
    row.ward = 'isolation';
  chmodSync(write('replaced', ''), 0o644);
  await runOnRows('label', rows, '--save-model', path('replaced'));
  expect(readFileSync(path('replaced'), 'utf8')).not.toContain('isolation');
  expect(statSync(path('replaced')).mode & 0o777).toBe(0o600);
});

test('isotonic regression pools violators and ties by their weights', () => {
  const points = [
    [0, 0, 1],
    [1, 1, 1],
    [3, 0, 3],
    [4, 0.5, 1],
    [4, 1, 1],
  ].map(([x, y, weight]) => ({ x, y, weight }));
  expect(fitIsotonicCurve(points)).toEqual({ x: [0, 2.5, 4], y: [0, 0.25, 0.75] });
});
