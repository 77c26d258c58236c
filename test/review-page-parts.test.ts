import seedrandom from 'seedrandom';
import { expect, test } from 'vitest';
import { formatReasons } from '../src/explain/format-reasons.ts';
import { layOutCard } from '../src/review/server/layout-card.ts';
import { getShortcutKey } from '../src/review/server/page/keys.ts';
import { findHighlights, parseReasons } from '../src/review/server/reasons.ts';
import { computeReserveSize } from '../src/review/server/reserve.ts';

test('the reserve covers a round, and ignores pauses between verdicts', () => {
  expect(computeReserveSize([0, 1000, 2000, 600_000, 601_000], 20_000)).toBe(30);
  expect(computeReserveSize([0, 1000], 20_000)).toBe(0);
  expect(computeReserveSize([0, 1, 2], 600_000)).toBe(200);
});

test.each([
  ['Latin, with Shift', { key: 'N', code: 'KeyN', shiftKey: true }, 'n'],
  ['Cyrillic', { key: 'т', code: 'KeyN' }, 'n'],
  ['Cyrillic, with Ctrl', { key: 'я', code: 'KeyZ', ctrlKey: true }, 'z'],
  ['a Thai vowel sign', { key: 'ั', code: 'KeyY' }, 'y'],
  ['QWERTZ', { key: 'z', code: 'KeyY' }, 'z'],
  ['Dvorak punctuation', { key: ';', code: 'KeyZ' }, undefined],
  ['an AZERTY digit', { key: 'é', code: 'Digit2' }, '2'],
  ['a symbol above a digit', { key: '!', code: 'Digit1', shiftKey: true }, undefined],
  ['a dead key', { key: 'Dead', code: 'KeyU' }, undefined],
  ['redo', { key: 'Z', code: 'KeyZ', metaKey: true, shiftKey: true }, undefined],
  ['Ctrl-Y', { key: 'y', code: 'KeyY', ctrlKey: true }, undefined],
  ['a repeat', { key: 'y', code: 'KeyY', repeat: true }, undefined],
])('getShortcutKey reads %s', (_, event, expected) => {
  expect(getShortcutKey(event)).toBe(expected);
});

test.each([
  ['whole words in any case', 'Card, cards and a discard CARD', ['card'], ['Card', 'CARD']],
  ['a phrase across punctuation', 'Double-blind; double the blind', ['double blind'], ['Double-blind']],
  ['overlapping phrases', 'a gift card fee', ['card fee', 'gift card'], ['gift card fee']],
  ['symbols', 'pay £5 or $5 (.*)', ['£', '$', '.*'], ['£', '$', '.*']],
  ['an unspaced script', '请转账给我ok了', ['转账', 'ok'], ['转账', 'ok']],
  ['Cyrillic', 'Карта и картам', ['карта'], ['Карта']],
])('findHighlights finds %s', (_, text, phrases, expected) => {
  expect(findHighlights(text, phrases).map((range) => text.slice(...range))).toEqual(expected);
});

test('parseReasons inverts formatReasons', () => {
  const random = seedrandom('reasons');
  const pick = (items) => items[Math.floor(random() * items.length)];
  const columns = ['memo', 'memo 2', 'a = b', "'quoted"];
  const variants = [{ value: null }, { value: 'x; y = 1' }, { value: 'v', words: ['gift card', '£'] }];
  for (let trial = 0; trial < 100; trial++) {
    const reasons = columns.filter(() => random() < 0.6).map((column) => ({ column, ...pick(variants) }));
    expect(parseReasons(formatReasons(reasons), columns)).toEqual(
      reasons.map((reason) => ({ text: formatReasons([reason]), column: reason.column, phrases: reason.words ?? [] })),
    );
  }
});

test('layOutCard separates the title, the long texts and the table', () => {
  const layOut = (row) => {
    const values = Object.entries(row).map(([column, value]) => ({ column, value }));
    const { title, longTexts, cells } = layOutCard(values, 'year = 2001');
    return [title?.column, ...[longTexts, cells].map((list) => list.map(({ column }) => column))];
  };
  const [body, phrase] = ['word '.repeat(100), 'Un essai sur la migraine'];
  expect(layOut({ body, kind: 'x', Subject: 'Hi', year: '2001' })).toEqual(['Subject', ['body'], ['year', 'kind']]);
  expect(layOut({ kind: 'x', titre: phrase, body })).toEqual(['titre', ['body'], ['kind']]);
  expect(layOut({ title: body, kind: phrase })).toEqual([undefined, ['title'], ['kind']]);
});
