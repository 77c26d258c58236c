import { formatMarkdownTable } from '../../bench/markdown.ts';
import type { Metrics } from './evaluate-estimator.ts';

/** The metrics of one set of problems. `falseSignal` is the fraction of its null problems that have a signal. */
export interface SetResult extends Metrics {
  problemCount: number;
  falseSignal: number;
}

const formatRate = (rate: number): string => `${(100 * rate).toFixed(1)}%`;
const formatScore = (score: number): string => score.toFixed(3);

const ROWS: [label: string, key: keyof SetResult, format: (value: number) => string][] = [
  ['Problems', 'problemCount', String],
  ['Signal', 'signal', formatRate],
  ['False signal', 'falseSignal', formatRate],
  ['Bound holds', 'boundCoverage', formatRate],
  ['Interval holds', 'intervalCoverage', formatRate],
  ['The same, if nothing is hidden', 'zeroCoverage', formatRate],
  ['Interval too low', 'undercount', formatRate],
  ['Width', 'logWidth', (logWidth) => Math.exp(logWidth).toFixed(1)],
  ['Top oversold', 'topOversold', formatRate],
  ['Bad guesses', 'badGuesses', formatRate],
  ['Precision of guesses', 'guessPrecision', formatRate],
  ['Positives found', 'found', formatRate],
  ['Positives lost', 'lost', formatRate],
  ['Negatives cleared', 'cleared', formatRate],
  ['F1', 'f1', formatScore],
  ['Brier score', 'brier', formatScore],
  ["The share's error", 'shareError', formatScore],
  ['Common classes: found', 'commonFound', formatRate],
  ['Common classes: F1', 'commonF1', formatScore],
  ["Common classes: the share's error", 'commonShareError', formatScore],
  ['False alarms', 'falseAlarm', formatRate],
];

/** A Markdown table with one column for each entry of `results`. */
export function formatResults(results: Record<string, SetResult>): string {
  const rows = ROWS.map(([label, key, format]) => [
    label,
    ...Object.values(results).map((result) => (Number.isNaN(result[key]) ? '' : format(result[key]))),
  ]);
  return formatMarkdownTable(['', ...Object.keys(results)], rows);
}

/** A TypeScript module that exports `values` as `name`, with the type `typeName` from `typePath`. */
export function formatConstantsModule(name: string, typeName: string, typePath: string, values: object): string {
  const formatValue = (value: number | number[]): string =>
    Array.isArray(value) ? `[${value.join(', ')}]` : `${value}`;
  return [
    '// Written by scripts/fit-calibration.ts.',
    `import type { ${typeName} } from '${typePath}';\n`,
    `export const ${name}: ${typeName} = {`,
    ...Object.entries(values).map(([key, value]) => `  ${key}: ${formatValue(value)},`),
    '};\n',
  ].join('\n');
}
