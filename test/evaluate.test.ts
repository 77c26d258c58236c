import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { averageMetrics, computeMetrics } from '../src/evaluate/metrics.ts';
import { hideLabels } from '../src/evaluate/sample-trial.ts';
import { runCli, runExpectingError, runForSummary } from './helpers/cli.ts';
import { formatCsv, generateProblem, parseCsv } from './helpers/tables.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';

const { path, write } = createTemporaryDirectory();
const CONNECTIONS = 'fixtures/connections-truth.csv';
const QUICK = ['--repeats', '1', '--unlabeled', '400', '--method', 'refined'];

/** A fully labelled table. `extra` adds or replaces columns. */
function writeLabelledTable(name, options, extra = () => ({})) {
  const { rows, truth } = generateProblem(options);
  return write(
    name,
    formatCsv(rows.map((row, index) => ({ ...row, label: Number(truth[index]), ...extra(truth[index], index) }))),
  );
}

describe('the figures', () => {
  const truth = Int16Array.of(1, 0, 2, 0, 1, 1, 0, 2, 0, 0);
  const probability = [
    Float32Array.of(0.75, 0.75, 0.25, 0, 0.25, 0.875, 0.25, 0.125, 0.125, 0),
    Float32Array.of(0.125, 0, 0.625, 0, 0.125, 0, 0.25, 0.25, 0.75, 0.125),
  ];
  const scores = { score: probability, probability, guess: Int16Array.of(1, 1, -1, 0, -1, 1, -1, -1, -1, 0) };
  const intervals = [{ share: { low: 0.25, high: 0.35 } }, { share: { low: 0.25, high: 0.35 } }];
  const figures = computeMetrics([...truth.keys()], truth, scores, intervals);

  test("agree with scikit-learn's, with ties and several classes", () => {
    const expected = {
      auc: 0.8623512,
      ap: 0.6111111,
      f1: 0.5833333,
      error: 0.4,
      brier: 0.1367188,
      shareError: 0.03125,
    };
    for (const [name, value] of Object.entries(expected)) expect(figures[name], name).toBeCloseTo(value, 6);
    expect(figures).toMatchObject({ decided: 0.5, right: 0.8, coverage: 0.5 });
  });

  test('weigh each guess equally across repeats', () => {
    const runs = [figures, { ...figures, decided: 0.1, right: 0.2 }, { ...figures, decided: 0, right: null }];
    expect(averageMetrics(runs).right).toBeCloseTo(0.7);
  });
});

test('known rows are drawn fairly, or with a bias mostly from the upper half of a column', () => {
  const labels = Int16Array.from({ length: 4000 }, (_, row) => row % 2);
  const column = { kind: 'number', values: Float64Array.from(labels.keys()) };
  const full = { columns: [{ name: 'x', column }], rows: column.values, labels, classes: ['positive'] };
  const measureUpperFraction = (bias) => {
    const { set, truth } = hideLabels(full, { known: [200], hidden: [50], negative: 500 }, 0, bias);
    const values = set.columns[0].column.values;
    expect([...truth]).toEqual([...values].map((value) => value % 2));
    expect(truth.filter((label, row) => label === 1 && set.labels[row] === -1)).toHaveLength(50);
    return values.filter((value, row) => set.labels[row] === 1 && value >= 2000).length / 200;
  };
  expect(Math.abs(measureUpperFraction() - 1 / 2)).toBeLessThan(0.1);
  expect(Math.abs(measureUpperFraction(column) - 7 / 8)).toBeLessThan(0.07);
});

describe('halflit evaluate', () => {
  test('measures both methods and the baseline, the same on any number of workers', async () => {
    const args = ['evaluate', writeLabelledTable('easy.csv', { rows: 500 }), '--truth', 'label', '--repeats', '2'];
    const result = await runForSummary([...args, '--workers', '1']);
    const [refined, , baseline] = result.methods;
    expect(result.methods.map(({ method }) => method)).toEqual(['refined', 'classic', 'baseline']);
    expect(result).toMatchObject({ unlabeled: 480, classes: [{ name: 'positive', known: 20 }] });
    expect(refined.auc).toBeGreaterThan(0.98);
    expect(refined.runs[0]).not.toEqual(refined.runs[1]);
    expect(refined.error).toBeLessThan(baseline.error / 3);
    expect(baseline.coverage).toBeNull();
    expect(await runForSummary([...args, '--workers', '3'])).toEqual(result);
  });

  test('neither the truth, a copy of it nor the order of a sorted file becomes a feature', async () => {
    const rows = generateProblem({ rows: 3000, gap: 0 }).rows.map((row, index) => {
      const label = Number(index < 900);
      return { ...row, label, line: index, verdict: label ? 'bad' : 'good' };
    });
    const result = await runForSummary([
      'evaluate',
      write('sorted.csv', formatCsv(rows)),
      '--truth',
      'label',
      ...QUICK,
    ]);
    expect(result.leftOut.map(({ name }) => name)).toEqual(['verdict', 'line']);
    expect(Math.abs(result.methods[0].auc - 0.5)).toBeLessThan(0.12);
  });

  test('takes several classes, caps the share, and skips rows with no truth', async () => {
    const rows = parseCsv(readFileSync(CONNECTIONS)).map((row, index) => (index < 7 ? { ...row, kind: '' } : row));
    const input = write('gaps.csv', formatCsv(rows));
    const args = ['evaluate', input, '--truth', 'kind', '--negative', 'normal', '--known', '60', '--max-share', '0.05'];
    const { classes, values, unlabeled } = await runForSummary([...args, ...QUICK]);
    const guessing = rows.filter(({ kind }) => kind === 'guessing').length;
    expect(classes.map(({ name }) => name)).toEqual(['flood', 'guessing', 'scan']);
    expect(classes[1].known).toBe(Math.floor(guessing / 2));
    const hidden = classes.reduce((sum, each) => sum + each.hidden, 0);
    expect(unlabeled).toBe(400);
    expect(hidden).toBeLessThanOrEqual(20);
    expect(hidden).toBeGreaterThanOrEqual(18);
    expect(values).toContainEqual({ value: null, rows: 7, meaning: 'unlabeled' });
  });

  test('prints a table, and says so when the known rows are biased', async () => {
    const args = ['evaluate', CONNECTIONS, '--truth', 'kind', '--positive', 'scan', '--bias', 'ports_tried', ...QUICK];
    const { stderr } = await runCli(args);
    expect(stderr).toMatch(/favour high values of "ports_tried"/);
    expect(stderr).toMatch(/AUC.* [01]\.\d{3} +[01]\.\d{3}\n/);
  });

  test.each([
    [['fixtures/employees.csv', '--truth', 'introvert'], /holds "yes".*fully labelled/],
    [[CONNECTIONS, '--truth', 'knid'], /no column "knid".*"kind"/],
    [[CONNECTIONS, '--truth', 'kind'], /--negative normal/],
    [[CONNECTIONS, '--truth', 'kind', '--negative', 'benign'], /"benign"/],
    [[CONNECTIONS, '--truth', 'kind', '--positive', 'scan', '--bias', 'service'], /--bias needs/],
    [[CONNECTIONS, '--truth', 'kind', '--known', '0'], /--known must be/],
    [[CONNECTIONS, '--truth', 'kind', '--max-share', '5'], /--max-share must be/],
  ])('refuses %j', async (args, message) => {
    expect(await runExpectingError(['evaluate', ...args])).toMatch(message);
  });
});

test('the library gives a table in memory the figures that the command gives its file', async () => {
  const { evaluate } = await import('../dist/index.js');
  const { rows, truth } = generateProblem();
  const table = rows.map((row, index) => ({ ...row, label: truth[index] }));
  const { methods } = await evaluate(table, { truth: 'label', method: 'refined', repeats: 1 });
  const fromFile = await runForSummary(['evaluate', write('same.csv', formatCsv(table)), '--truth', 'label', ...QUICK]);
  expect(methods[0].auc).toBeGreaterThan(0.95);
  expect(methods).toEqual(fromFile.methods);
});

test('the demo reports how its guesses compare with the truth, from any folder', async () => {
  const { truth, labels, columns } = await runForSummary(['demo', '-o', 'demo.csv'], { cwd: path('.') });
  const answers = parseCsv(readFileSync('fixtures/employees-truth.csv'));
  const right = parseCsv(readFileSync(path('demo.csv'))).filter(
    (row, index) => !row.introvert && row.pu_guess === (answers[index].introvert === 'yes' ? 'positive' : 'negative'),
  );
  expect(labels).toMatchObject({ known: 20, unlabeled: 180 });
  expect(columns.used).toEqual(['age', 'city', 'income', 'job']);
  expect(truth.right).toBe(right.length);
  expect(truth.accuracy).toBeGreaterThan(0.85);
});

test('the example tables are what their script makes', () => {
  const directory = write('examples/.keep', '').replace('.keep', '');
  execFileSync(process.execPath, ['scripts/make-examples.ts', directory]);
  const made = readdirSync(directory).filter((name) => name.endsWith('.csv'));
  expect(made).toHaveLength(4);
  for (const name of made)
    expect(readFileSync(directory + name, 'utf8')).toBe(readFileSync(`fixtures/${name}`, 'utf8'));
});

test('--rounds answers the rounds of a review from the truth', async () => {
  const table = writeLabelledTable('rounds.csv', { rows: 600, known: 0, share: 0.2 });
  const flags = ['evaluate', table, '--truth', 'label', ...QUICK, '--rounds', '3', '--next', '40'];
  const { methods, classes } = await runForSummary(flags);
  const [refined, baseline] = methods.map(({ review }) => review);
  expect(refined.map(({ verdicts }) => verdicts)).toEqual([40, 80, 120]);
  expect(refined[0].recall * classes[0].hidden).toBeGreaterThan(35);
  expect(refined[0]).toMatchObject({ reached: 0, early: 0 });
  expect(refined[2].recall).toBeGreaterThan(0.95);
  expect(baseline[0]).toMatchObject({ verdicts: 40, coverage: null });
  expect(baseline[0].recall * classes[0].hidden).toBeGreaterThan(35);
  expect((await runCli(flags)).stderr).toMatch(/found after 120 verdicts +\d+\.\d% +\d+\.\d%/);
  expect(await runExpectingError(['evaluate', table, '--truth', 'label', '--next', '40'])).toContain('Add --rounds');
});

test('a problem that is larger than the first sample is ranked as label ranks it, and can be reviewed', async () => {
  const { rows, truth } = generateProblem({ rows: 30_000, known: 60, share: 0.004, gap: 2.2 });
  const full = write('needles.csv', formatCsv(rows.map((row, index) => ({ ...row, label: Number(truth[index]) }))));
  const sizes = ['--known', '60', '--unlabeled', '50000', '--rounds', '1', '--next', '60'];
  const { methods, unlabeled } = await runForSummary(['evaluate', full, '--truth', 'label', ...QUICK, ...sizes]);
  expect(unlabeled).toBeGreaterThan(29_900);
  const { label } = await import('../dist/index.js');
  const { scores } = await label(rows, { label: 'label', workers: 2 });
  const open = [...rows.keys()].filter((row) => !rows[row].label);
  const answer = { score: [scores.score], probability: [scores.probability], guess: new Int16Array(rows.length) };
  expect(Math.abs(methods[0].ap - computeMetrics(open, Int16Array.from(truth), answer).ap)).toBeLessThan(0.1);
  expect(methods[0].review[0].recall).toBeGreaterThan(0.25);
});

test('--group takes its column out of the features', async () => {
  const table = writeLabelledTable('visits.csv', { rows: 500, known: 0 }, (_, index) => ({ ward: `W${index % 25}` }));
  const { leftOut } = await runForSummary(['evaluate', table, '--truth', 'label', ...QUICK, '--group', 'ward']);
  expect(leftOut).toEqual([{ name: 'ward', reason: 'it groups the rows' }]);
});
