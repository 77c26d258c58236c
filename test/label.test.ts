import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli, runExpectingError, runForSummary } from './helpers/cli.ts';
import { formatCsv, generateProblem, parseCsv } from './helpers/tables.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';

const { path, write } = createTemporaryDirectory();
const { rows, truth } = generateProblem();
const plainInput = write('plain.csv', formatCsv(rows));
const extractScores = (scored) => scored.map((row) => [row.pu_score, row.pu_probability, row.pu_guess]);
const writeRelabeledCsv = (name, formatLabel) =>
  write(name, formatCsv(rows.map((row, index) => ({ ...row, label: formatLabel(row.label, index) }))));

let runCount = 0;
async function runLabel(input, ...args) {
  const output = path(`out-${runCount++}.csv`);
  const summary = await runForSummary(['label', input, '-o', output, ...args]);
  return { summary, output, scored: parseCsv(readFileSync(output)) };
}

let baseline: Awaited<ReturnType<typeof runLabel>>;
beforeAll(async () => {
  baseline = await runLabel(plainInput, '--label', 'label');
});

test('the output preserves row order and input columns, and adds three columns', () => {
  const { scored, summary } = baseline;
  expect(scored.map(({ pu_score, pu_probability, pu_guess, ...rest }) => rest)).toEqual(parseCsv(formatCsv(rows)));
  for (const row of scored.filter(({ label }) => label === '1'))
    expect(row).toMatchObject({ pu_probability: '1', pu_guess: 'positive' });
  const candidates = summary.classes[0].candidates;
  expect(candidates.map(({ row }) => truth[row] && rows[row].label === 0)).toEqual(Array(10).fill(true));
});

test("the summary's statistics match the output", () => {
  const { scored, summary } = baseline;
  const unlabeled = scored.filter(({ label }) => label === '0');
  const filterByGuess = (guess) => unlabeled.filter((row) => row.pu_guess === guess);
  const sumProbabilities = (subset) => subset.reduce((sum, row) => sum + Number(row.pu_probability), 0);
  const top = unlabeled.toSorted((a, b) => b.pu_probability - a.pu_probability);
  const [classSummary] = summary.classes;
  expect(summary).toMatchObject({ rows: 400, labels: { known: 40, negative: 0, unlabeled: 360 } });
  expect(summary.columns.used).toEqual(expect.arrayContaining(['x', 'y', 'city']));
  for (const guess of ['positive', 'negative', 'undecided'])
    expect(summary.guesses[guess]).toBe(filterByGuess(guess).length);
  expect(classSummary.expected).toBeCloseTo(sumProbabilities(unlabeled), 2);
  // Recall is measured on the known rows, whose distribution function has steps of 1 / 40.
  const minGuessedScore = Math.min(...filterByGuess('positive').map((row) => Number(row.pu_score)));
  const knownAbove = scored.filter((row) => row.label === '1' && row.pu_score >= minGuessedScore);
  expect(Math.abs(classSummary.guessed.recall - knownAbove.length / 40)).toBeLessThanOrEqual(1 / 40);
  expect(classSummary.top.map((subset) => subset.rows)).toEqual([10, 100, 360]);
  expect(classSummary.top[1].precision).toBeCloseTo(sumProbabilities(top.slice(0, 100)) / 100, 4);
  expect(classSummary.histogram.unlabeled[0]).toBe(unlabeled.filter((row) => row.pu_score < 0.05).length);
  expect(classSummary.histogram.known.reduce((sum, count) => sum + count)).toBe(40);
});

test.each([
  ['1 and -2', (label) => (label ? '1.0' : '-2')],
  ['padded words', (label, index) => (label ? [' YES', 'yes '] : ['No', ' no'])[index % 2]],
  ['a name against blanks', (label, index) => (label ? 'Fraud' : ['', 'NA'][index % 2])],
])('labels encoded as %s give the same scores', async (name, formatLabel) => {
  const { scored } = await runLabel(writeRelabeledCsv(`${name}.csv`, formatLabel), '--label', 'last');
  expect(extractScores(scored)).toEqual(extractScores(baseline.scored));
});

test("an earlier run's columns are replaced, and excluded from the features", async () => {
  const { summary, output } = await runLabel(baseline.output, '--label', 'LABEL');
  expect(readFileSync(output, 'utf8')).toBe(readFileSync(baseline.output, 'utf8'));
  expect(summary.columns.leftOut.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['pu_score', 'pu_probability', 'pu_guess']),
  );
});

test('every learning option reaches the method', async () => {
  const flags =
    '--method classic --iterations 2 --layers 4,3 --epochs 20 --learning-rate 0.02 --noise columns --seed 5';
  const thresholds = '--raw-thresholds --low 0.4 --high 0.7 --share 0.3';
  const { summary, scored } = await runLabel(plainInput, '--label', 'label', ...`${flags} ${thresholds}`.split(' '));
  expect(summary.options).toEqual({
    method: 'classic',
    iterations: 2,
    layers: [4, 3],
    epochs: 20,
    learningRate: 0.02,
    noise: 'columns',
    seed: 5,
    rawThresholds: true,
    low: 0.4,
    high: 0.7,
    share: [0.3],
  });
  expect(summary.guesses.positive).toBe(scored.filter((row) => row.label === '0' && row.pu_score >= 0.7).length);
});

test('several classes and known negatives keep their labels', async () => {
  const input = writeRelabeledCsv('classes.csv', (label, index) =>
    label ? ['7', '3'][index % 2] : !truth[index] && index < 50 ? 'ok' : '',
  );
  const { scored, summary } = await runLabel(input, '--label', 'label', '--negative', 'OK');
  expect(Object.keys(scored[0]).slice(5)).toEqual([
    'pu_score_3',
    'pu_score_7',
    'pu_probability_3',
    'pu_probability_7',
    'pu_guess',
  ]);
  const distinctOutputs = new Set(
    scored
      .filter(({ label }) => label)
      .map((row) => `${row.label} ${row.pu_probability_3} ${row.pu_probability_7} ${row.pu_guess}`),
  );
  expect([...distinctOutputs].sort()).toEqual(['3 1 0 3', '7 0 1 7', 'ok 0 0 negative']);
  expect(summary.labels.values).toContainEqual({ value: 'ok', rows: summary.labels.negative, meaning: 'negative' });
});

test('column types are inferred, exclusions have a reason, and --include overrides them', async () => {
  const extendedRows = rows.map((row, index) => ({
    ...row,
    x: index === 7 ? 'error' : row.x,
    copy: row.label,
    forced: row.label,
    pu_zone: row.y,
  }));
  const { summary } = await runLabel(
    write('extra.csv', formatCsv(extendedRows)),
    '--label',
    'label',
    '--exclude',
    'y,noise',
    '--include',
    'forced',
  );
  expect(summary.columns.used).toEqual(expect.arrayContaining(['x', 'forced', 'pu_zone']));
  expect(summary.columns.leftOut.map(({ name }) => name)).toEqual(expect.arrayContaining(['copy', 'y', 'noise']));
  expect(summary.warnings).toEqual(['Column "x" holds numbers, and text in 1 row was read as missing.']);
});

describe('--known', () => {
  const ids = rows.map((_, index) => `id-${index}`);
  const features = rows.map(({ label, ...row }) => row);
  const inputWithIds = write('named.csv', formatCsv(features.map((row, index) => ({ id: ids[index], ...row }))));
  const knownIds = ids.filter((_, index) => rows[index].label);

  test.each([
    ['a header', `id\n${knownIds.join('\n')}\nid-lost\n`],
    ['no header', `${knownIds.join('\n')}\nid-lost\n`],
  ])('ids with %s give the same scores as a label column, and unmatched ids are reported', async (name, text) => {
    const { scored, summary } = await runLabel(inputWithIds, '--known', write(`${name}.csv`, text), '--id', 'id');
    expect(extractScores(scored)).toEqual(extractScores(baseline.scored));
    expect(summary.labels.unmatchedIds).toEqual({ count: 1, examples: ['id-lost'] });
    expect(summary.warnings.join()).toContain('"id-lost"');
  });

  test('known rows in a separate file are used for training, and not written', async () => {
    const known = features.filter((_, index) => rows[index].label).map(({ noise, city, ...row }) => ({ city, ...row }));
    const rest = write('rest.csv', formatCsv(features.filter((_, index) => !rows[index].label)));
    const { scored, summary } = await runLabel(rest, '--known', write('known.csv', formatCsv(known)));
    expect(scored).toHaveLength(360);
    expect(summary.labels).toMatchObject({ known: 40, unlabeled: 360 });
    expect(summary.columns.leftOut).toContainEqual({ name: 'noise', reason: `${path('known.csv')} does not have it` });
    const hidden = truth.filter((_, index) => !rows[index].label);
    expect(summary.classes[0].candidates.every(({ row }) => hidden[row])).toBe(true);
  });

  /** Writes a list in which `column` is `positiveValue` for the known rows and `negativeValue` for 30 negatives. */
  const writeVerdictList = (
    column,
    [positiveValue, negativeValue],
    createBaseRow = (index) => ({ id: ids[index] }),
  ) => {
    const negativeIndices = [...rows.keys()].filter((index) => !truth[index]).slice(0, 30);
    const listedIndices = [...rows.keys()].filter((index) => rows[index].label || negativeIndices.includes(index));
    return write(
      'checked.csv',
      formatCsv(
        listedIndices.map((index) => ({
          ...createBaseRow(index),
          [column]: rows[index].label ? positiveValue : negativeValue,
        })),
      ),
    );
  };

  test.each([
    ['checked', ['Yes', 'No'], 30],
    ['fraud', ['TRUE', 'FALSE'], 30],
    ['hit', [1, 0], 30],
    ['hit', ['Y', 'N'], 30],
    ['note', ['confirmed', 'cleared'], 30],
    ['seen as', ['fraud', 'not fraud'], 30],
    ['fraud', ['x', ''], 0],
  ])(
    'a list whose column %j holds %j is rejected, and the suggested flags parse it correctly',
    async (column, values, negative) => {
      const args = ['label', inputWithIds, '--known', writeVerdictList(column, values), '--id', 'id'];
      const [, advice] = /Say which are: (.*)\. If/.exec(await runExpectingError(args));
      const suggestedArgs = advice.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
      expect((await runForSummary([...args, ...suggestedArgs])).labels).toMatchObject({ known: 40, negative });
    },
  );

  test('known rows with an outcome column are rejected, even if that column is empty in the input', async () => {
    const known = writeVerdictList('outcome', ['left', 'stayed'], (index) => features[index]);
    for (const extraColumns of [{}, { outcome: '' }]) {
      const input = write('open.csv', formatCsv(features.map((row) => ({ ...row, ...extraColumns }))));
      expect(await runExpectingError(['label', input, '--known', known])).toMatch(/"outcome" .* "left" and "stayed"/);
    }
  });

  test('a list may have other columns: notes, counts and copies of features', async () => {
    const getStatus = (index) => ['ok', 'failed'][index % 2];
    const input = write(
      'status.csv',
      formatCsv(features.map((row, index) => ({ id: ids[index], ...row, status: getStatus(index) }))),
    );
    const list = knownIds.map((id, index) => ({
      id,
      by: `desk ${index % 2}`,
      calls: index % 3,
      status: getStatus(index),
      sure: 'yes',
    }));
    const { labels } = await runForSummary([
      'label',
      input,
      '--known',
      write('notes.csv', formatCsv(list)),
      '--id',
      'id',
    ]);
    expect(labels.known).toBe(40);
  });

  test.each([
    ['id,fraud\nid-1,no\nid-2,no\n', ['--id', 'id'], /column "fraud" in .* holds "no", so/],
    ['id\nx\ny\n', ['--id', 'id'], /none of the known ids, such as "x" and "y", is in column "id"/],
    ['id,kind\nid-1,a\nid-1,b\n', ['--id', 'id', '--label', 'kind'], /the id "id-1" both "a" and "b"/],
    ['id\nid-1\nid-2\n', [], /lists ids, add --id/],
  ])('%j with %j is rejected', async (text, args, message) => {
    expect(await runExpectingError(['label', inputWithIds, '--known', write('bad.csv', text), ...args])).toMatch(
      message,
    );
  });
});

test('the text summary reports the results, and escapes control characters from the input', async () => {
  const input = write('odd.csv', formatCsv(rows).replace('x,', '\u001b[2Jx\u009b,'));
  const { stdout, stderr } = await runCli(['label', input, '--label', 'label', '-o', path('odd-out.csv')]);
  expect(stdout).toBe('');
  expect(stderr).toContain('40 known ("1"), 360 unlabeled ("0")');
  expect(stderr).toMatch(new RegExp(`Hidden .*positives.*\\n.*At most +${baseline.summary.classes[0].atMost},`));
  expect(stderr).toContain('assume that the 40 known rows are a fair sample');
  expect(stderr).toMatch(/unlabeled +[▁-█·]{40}\n/);
  expect(stderr).toContain('\\u001b[2Jx\\u009b');
  expect(stderr.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

test.each([2, 3, 4, 5])('the summary of %i known rows has no count, and advises a review', async (knownCount) => {
  const known = new Set(rows.filter(({ label }) => Number(label) === 1).slice(0, knownCount));
  const input = writeRelabeledCsv(`known-${knownCount}.csv`, (_, index) => Number(known.has(rows[index])));
  const { stderr } = await runCli(['label', input, '--label', 'label']);
  expect(stderr.replace(/\s+/g, ' ')).toMatch(/Too few rows are known to count .* a review will tell/);
  expect(stderr).toContain('0 positive, 0 negative');
  expect(stderr).not.toMatch(/Hidden|No signal|No column|NaN/);
});

test('the summary reports that no column has signal', async () => {
  const input = write('flat.csv', formatCsv(generateProblem({ gap: 0 }).rows));
  const { stderr } = await runCli(['label', input, '--label', 'label']);
  expect(stderr).toContain('No column tells the known rows from the unlabeled ones');
  expect(stderr).not.toContain('Hidden');
});

test.each([
  [
    ['--label', 'lable'],
    /no column "lable". It has "x", "y", "noise", "city" and "label". Did you mean --label label\?/,
  ],
  [[], /--label COLUMN or --known FILE/],
  [['--label', 'city'], /"Lima".*--positive Oslo/],
  [['--label', 'label', '--keep', 'town'], /no column "town".*--keep/],
  [['--label', 'label', '--exclude', 'x', 'y', 'noise', 'city'], /no column to learn from/],
  [['--label', 'label', '--include', 'label'], /it is the label/],
  [['--label', 'label', '--share', '0.1', '0.2'], /one value for each known class/],
  [['--label', 'label', '--low', 'abc'], /must be a number/],
  [['--lable', 'label'], /unknown option '--lable'/],
])('%j is rejected', async (args, message) => {
  expect(await runExpectingError(['label', plainInput, ...args])).toMatch(message);
});

test('oversized, empty and missing tables are rejected', async () => {
  const columnNames = Array.from({ length: 10_002 }, (_, index) => `c${index}`);
  const highCardinalityCsv = formatCsv(generateProblem({ rows: 3000 }).rows);
  const labelExpectingError = (file, column) =>
    runExpectingError(['label', file, '--label', column], {
      env: { NODE_OPTIONS: '--max-old-space-size=64' },
      timeout: 60_000,
    });
  expect(await labelExpectingError(write('wide.csv', `${columnNames}\n${columnNames.map(() => 1)}\n`), 'c0')).toMatch(
    /columns, and the limit is 10,000/,
  );
  expect(await labelExpectingError(write('many.csv', highCardinalityCsv), 'x')).toMatch(
    /more than 1,000 different values/,
  );
  expect(await labelExpectingError(write('empty.csv', 'x,label\n'), 'label')).toMatch(/has no rows/);
  expect(await labelExpectingError(path('absent.csv'), 'label')).toMatch(/absent.csv does not exist/);
});
