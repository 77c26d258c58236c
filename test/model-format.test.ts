import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { label } from '../dist/index.js';
import { parseModel } from '../src/model/format/parse.ts';
import { encodeModel, readModel } from '../src/model/model-file.ts';
import { DAY_MS, generatePayment, generateTable } from './helpers/synthetic-cells.ts';
import { createTemporaryDirectory } from './helpers/temporary-directory.ts';

const { path } = createTemporaryDirectory();
const FIXTURES = ['v2-classic', 'v2-refined', 'v2-second-stage', 'v3-refined', 'v3-text'];
const FORMAT_3_KEYS = ['requiredColumns', 'trust.withholdsNegatives', 'usual.novel'];

const getFixturePath = (name: string): string => `fixtures/models/${name}.halflit`;
const parseContent = (file: Uint8Array) => JSON.parse(Buffer.from(file).toString().split('\n')[1]);
const readFixture = (name: string) => parseContent(readFileSync(getFixturePath(name)));

/** Lists the path of every key in `value`, without array indices. */
function listKeyPaths(value: unknown, prefix = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => listKeyPaths(item, prefix));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [prefix + key, ...listKeyPaths(child, `${prefix}${key}.`)]);
}

function encodeIntegers(values: number[]): string {
  return new Uint8Array(Int32Array.from(values).buffer).toBase64();
}

test.each(FIXTURES)('%s has the same content after it is read and written', async (name) => {
  expect(parseContent(encodeModel(await readModel(getFixturePath(name))))).toEqual(readFixture(name));
});

test.each(['v1-classic', 'v1-refined'])('%s is rewritten with case-sensitive categories', async (name) => {
  const expected = readFixture(name);
  for (const field of expected.encoding) if (field.kind === 'text') field.exact = true;
  const rewritten = parseContent(encodeModel(await readModel(getFixturePath(name))));
  expect(rewritten).toEqual(expected);
  expect(parseContent(encodeModel(parseModel(JSON.stringify(rewritten), 2)))).toEqual(expected);
});

test.each([{ kind: 'ranking' }, { kind: 'verdicts' }, { kind: 'rule', column: 'amount', side: 'above', edge: 5 }])(
  'a selection bias of kind $kind survives a round trip',
  (selectionBias) => {
    const content = readFixture('v2-refined');
    content.trust[0].unfair = selectionBias;
    expect(parseContent(encodeModel(parseModel(JSON.stringify(content), 2)))).toEqual(content);
  },
);

test.each(['classic', 'refined'] as const)(
  'a new %s model has its fixture’s keys and a recall curve',
  async (method) => {
    const rows = generateTable(generatePayment, { rows: 800, share: 0.2, known: 80 }).rows.map((row, index) => ({
      ...row,
      opened: new Date(+row.at - DAY_MS * (1 + ((index * 37) % 300))),
      location: `[${index % 7},${index % 11}]`,
      channel: index % 3 ? 'App' : 'Web',
    }));
    await label(rows, { label: 'label', method, workers: 1, saveModel: path(method) });
    const actual = new Set(listKeyPaths(parseContent(readFileSync(path(method)))));
    const expected = readFixture(`v2-${method}`);
    expected.trust[0].recall = { curve: { x: [], y: [] }, sampleSize: 1 };
    expect(actual).toEqual(new Set([...listKeyPaths(expected), ...FORMAT_3_KEYS]));
  },
);

test('typed arrays are read into shared memory', async () => {
  const { ensemble } = await readModel(getFixturePath('v2-refined'));
  for (const { buffer } of [...ensemble.forests, ...ensemble.networks[0].weights]) {
    expect(buffer).toBeInstanceOf(SharedArrayBuffer);
  }
});

const { encoding } = readFixture('v2-second-stage');
const tokenField = `encoding.${encoding.findIndex(({ kind }) => kind === 'tokens')}`;
const timeField = `encoding.${encoding.findIndex(({ age }) => age)}`;
const OUT_OF_RANGE_TREE = encodeIntegers([1_000_000, ...Array(15).fill(0)]);

const INVALID_VALUES: [keyPath: string, value: unknown, errorPath?: string][] = [
  ['classes', []],
  ['low', 2],
  ['calibration', []],
  ['calibration.0.curve', { x: [1, 0], y: [0, 1] }],
  ['trust.0.doubt.knownRows', 0],
  ['usual', []],
  ['usual.0.marks', [0, 1, 2, 3]],
  [`${tokenField}.style`, 'constructor'],
  [`${tokenField}.learnt`, undefined],
  [`${tokenField}.learnt.tokens`, 'AAAA'],
  [`${tokenField}.learnt.values`, '', `${tokenField}.learnt`],
  [`${tokenField}.learnt`, { tokens: '', values: '', base: [0, 0], unseen: 0 }, `${tokenField}.learnt.base`],
  [`${timeField}.age.field`, 0],
  ['ensemble.networks.0.weights.0', encodeIntegers([0x7fc00000])],
  ['ensemble.networks.0.weights.0', '', 'ensemble.networks.0'],
  ['encoding.0.categories', Array(200).fill('category'), 'ensemble.networks.0'],
  ['ensemble.forests', []],
  ['ensemble.forests.0', encodeIntegers([0])],
  ['ensemble.forests.0', OUT_OF_RANGE_TREE],
  ['secondStage.encoding.0.name', 'absent', 'secondStage.encoding.0'],
  ['secondStage.halves.1', []],
  ['secondStage.halves.0.0.boosted', [OUT_OF_RANGE_TREE], 'secondStage.halves.0.0.boosted.0'],
  [
    'secondStage.halves.0.0.deep',
    { leaves: [2], splits: encodeIntegers([1, 0, 0]), leafValues: '' },
    'secondStage.halves.0.0.deep.splits',
  ],
  [
    'secondStage.halves.0.0.deep',
    { leaves: [1], splits: '', leafValues: '' },
    'secondStage.halves.0.0.deep.leafValues',
  ],
  ['secondStage.blends.0.firstWeight', 0],
  ['secondStage.blends.0.memberWeights', []],
];

test.each(INVALID_VALUES.map(([keyPath, value, errorPath = keyPath]) => [keyPath, value, errorPath] as const))(
  'an invalid %s is rejected with its path (case %#)',
  (keyPath, value, errorPath) => {
    const content = readFixture('v2-second-stage');
    const keys = keyPath.split('.');
    keys.slice(0, -1).reduce((parent, key) => parent[key], content)[keys.at(-1)] = value;
    expect(() => parseModel(JSON.stringify(content), 2)).toThrow(new RegExp(`^${RegExp.escape(errorPath)}: `));
  },
);
