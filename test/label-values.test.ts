import { describe, expect, test } from 'vitest';
import { quoteForShell } from '../src/format-text.ts';
import { buildLabelMapping } from '../src/labels/label-mapping.ts';

/** Maps a label column whose `values` are in ascending order of frequency. */
function mapLabels(values, choices = {}) {
  const { classes, labels } = buildLabelMapping(
    'column "x"',
    new Map(values.map((value, i) => [value, 10 * (i + 1)])),
    choices,
  );
  return { classes, labels: values.map((value) => labels.get(value)) };
}

describe('one known class', () => {
  test.each([
    [['1', '0']],
    [['1', '-1']],
    [['1', '-2']],
    [['1.0', '0.0']],
    [['1,00', '0,00']],
    [['+1', '−1']],
    [['01', '00']],
    [['TRUE', 'False']],
    [[' Yes ', 'no']],
    [['Y', 'N']],
    [['t', 'f']],
    [['positive', 'negative']],
    [['positive', 'unlabeled']],
    [['1', null]],
    [['fraud', null]],
    [['fraud', ' ']],
    [['fraud', 'unknown']],
    [['fraud', '-1']],
  ])('%j is known against unlabeled', (values) => {
    expect(mapLabels(values)).toEqual({ classes: ['positive'], labels: [1, -1] });
  });

  test.each([
    [['1', '0', null]],
    [['1', '0', '-1']],
    [['1', '0', '-2']],
    [['yes', 'No', null]],
    [['fraud', 'negative', null]],
  ])('%j has known negatives', (values) =>
    expect(mapLabels(values)).toEqual({ classes: ['positive'], labels: [1, 0, -1] }),
  );

  test('equivalent raw values may be mixed', () => {
    expect(mapLabels(['1', 'Yes', 'TRUE', 'y', '0', 'N']).labels).toEqual([1, 1, 1, 1, -1, -1]);
    expect(mapLabels(['Fraud', 'FRAUD ', null])).toEqual({ classes: ['positive'], labels: [1, 1, -1] });
  });
});

describe('several classes', () => {
  test.each([
    [
      ['9', '2.0', '4', null],
      ['2', '4', '9'],
      [3, 1, 2, -1],
    ],
    [
      ['1', '3', '7', null],
      ['1', '3', '7'],
      [1, 2, 3, -1],
    ],
    [
      ['10', '2', '0', '-1'],
      ['0', '2', '10'],
      [3, 2, 1, -1],
    ],
    [
      ['probe', 'dos', 'DoS', null],
      ['DoS', 'probe'],
      [2, 1, 1, -1],
    ],
    [
      ['Y', 'T', null],
      ['T', 'Y'],
      [2, 1, -1],
    ],
    [
      ['F', 'N', null],
      ['F', 'N'],
      [1, 2, -1],
    ],
    [
      ['__proto__', 'b', null],
      ['__proto__', 'b'],
      [1, 2, -1],
    ],
  ])('%j', (values, classes, labels) => expect(mapLabels(values)).toEqual({ classes, labels }));

  test('all 26 letters are classes', () => {
    const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
    expect(mapLabels([...letters, null]).classes).toEqual(letters);
  });
});

describe('explicit options', () => {
  test.each([
    [['fraud', 'closed', 'open'], { positive: ['Fraud'] }, [1, -1, -1]],
    [['fraud', 'closed', 'open'], { positive: ['fraud'], negative: ['closed'] }, [1, 0, -1]],
    [['fraud', 'closed', null], { negative: ['closed'] }, [1, 0, -1]],
    [['a', 'b', 'c'], { positive: ['b,a'] }, [1, 2, -1]],
    [['a', 'b', null], { oneClass: true }, [1, 1, -1]],
    [['1', '0', null], { positive: [1] }, [1, -1, -1]],
    [['1', '-1', null], { negative: [-1] }, [1, 0, -1]],
    [['1', '0'], { positive: [0] }, [-1, 1]],
    [['true', 'false'], { positive: ['1'] }, [1, -1]],
  ])('%j with %j', (values, choices, labels) => expect(mapLabels(values, choices).labels).toEqual(labels));
});

describe('errors list the values and the remedy', () => {
  test.each([
    [
      ['fraud', 'closed', 'open'],
      {},
      /"open" \(30 rows\), "closed" \(20 rows\) and "fraud" \(10 rows\).*--positive fraud$/,
    ],
    [['2', '1'], {}, /--positive 2$/],
    [['1', '-1', null], {}, /what "-1" means.*--positive 1.*--negative -1/],
    [['card fraud', 'no', null], {}, /what "no" means.*--positive 'card fraud'/],
    [['0'], {}, /No row is marked as known/],
    [['0', null], {}, /--positive 0/],
    [[null], {}, /holds blank \(10 rows\). No row is marked as known/],
    [['1'], {}, /No row is unlabeled/],
    [['1', '0'], { negative: ['0'] }, /No row is unlabeled/],
    [['fraud', null], { positive: ['frod'] }, /"fraud".*"frod" is none of these/],
    [['a', 'b', null], { positive: ['a'], negative: ['A'] }, /Both --positive and --negative/],
    [['a', 'negative', null], { positive: ['a', 'negative'] }, /can't be named "negative"/],
    [[...Array.from({ length: 101 }, (_, i) => `c${i}`), null], {}, /101 classes, and the limit is 100/],
  ])('%j with %j', (values, choices, message) => expect(() => mapLabels(values, choices)).toThrow(message));

  test('a class with one known row', () => {
    const counts = new Map([
      ['a', 5],
      ['b', 1],
      [null, 50],
    ]);
    expect(() => buildLabelMapping('x', counts, {})).toThrow(
      /Only one row is known as "b".*--positive a\. .*--positive a b$/,
    );
    expect(buildLabelMapping('x', counts, { positive: ['a', 'b'] }).totals.known).toEqual([5, 1]);
  });
});

describe('a value that reads as a negative is never a class by default', () => {
  test.each([
    ['Included', 'Excluded'],
    ['Included', 'Excluded: wrong population'],
    ['fraud', 'not fraud'],
    ['fraud', 'NotFraud'],
    ['fraud', 'non_fraud'],
    ['fraud', 'legit'],
    ['reactive', 'unreactive'],
    ['HIV positive', 'HIV-negative'],
    ["['spam']", '[]'],
    ['{spam}', '{}'],
    ["{'spam'}", 'set()'],
  ])('%s and %s', (positive, negative) => {
    const values = [positive, negative, null];
    const [quotedPositive, quotedNegative] = [positive, negative].map(quoteForShell);
    expect(() => mapLabels(values)).toThrow(
      `--positive ${quotedPositive}. Other values are then unlabeled. Add --negative ${quotedNegative} `,
    );
    expect(() => mapLabels(values, { oneClass: true })).toThrow('--positive');
    expect(mapLabels(values, { negative: [negative] }).labels).toEqual([1, 0, -1]);
    expect(mapLabels(values, { positive: [positive] }).labels).toEqual([1, -1, -1]);
    expect(mapLabels(values, { positive: [negative] }).labels).toEqual([-1, 1, -1]);
  });

  test('also if it is the only value', () => {
    expect(() => mapLabels(['Excluded', null])).toThrow('--positive Excluded');
  });

  test('nor is one that reads as undecided', () => {
    expect(() => mapLabels(['Included', 'Maybe', null])).toThrow(
      /"Maybe".*--positive Included\. Other values are then unlabeled$/,
    );
  });

  test('names that only start like a negation are classes', () => {
    expect(mapLabels(['nodule', 'notch', 'infection', 'unicorn', null]).classes).toHaveLength(4);
  });
});
