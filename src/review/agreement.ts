import { formatCount, formatList } from '../format-text.ts';
import type { Agreement, Disagreement } from '../schemas/results.ts';
import type { FileLine } from './merge-answers.ts';
import { formatAnswer } from './sheet/answers.ts';

const MAX_LISTED_DISAGREEMENTS = 8;

/**
 * Compares the first two sheets that gave each row a class or no. `kappa` is Fleiss's, which corrects the agreement for
 * chance, and is null if all those verdicts are equal. Undefined if no row has two such verdicts.
 */
export function measureAgreement(groups: FileLine[][]): Agreement | undefined {
  const pairs = groups.flatMap((group) => {
    const [first, ...others] = group.filter((each) => getFirstVerdict(each) !== undefined);
    const second = others.find(({ file }) => file !== first.file);
    return second ? [[first, second].map(getFirstVerdict)] : [];
  });
  if (pairs.length === 0) return undefined;
  const agreed = pairs.filter(([first, second]) => first === second).length;
  const chanceRate = Map.groupBy(pairs.flat(), (answer) => answer)
    .values()
    .reduce((sum, { length }) => sum + (length / (2 * pairs.length)) ** 2, 0);
  const kappa = chanceRate < 1 ? (agreed / pairs.length - chanceRate) / (1 - chanceRate) : null;
  return { rows: pairs.length, agreed, kappa };
}

/** The line's first verdict that is a class or no. Later ones may follow the other reviewer's. */
function getFirstVerdict({ file, line, history }: FileLine): string | undefined {
  const verdicts = [...history.map(({ verdict }) => verdict), formatAnswer(line.answer, file.table)];
  return verdicts.find((verdict) => verdict !== '' && verdict !== 'unsure');
}

/** As in `c-1042: yes on line 3 of a.csv, no on line 9 of b.csv`. */
export function formatDisagreement({ name, verdicts }: Disagreement): string {
  return `${name}: ${verdicts.map(({ verdict, line, file }) => `${verdict} on line ${line} of ${file}`).join(', ')}`;
}

/** The warning of a command that has no list of `disagreements` of its own. */
export function describeDisagreements(disagreements: Disagreement[]): string[] {
  if (disagreements.length === 0) return [];
  const names = formatList(
    disagreements.map(({ name }) => name),
    MAX_LISTED_DISAGREEMENTS,
  );
  return [
    `The verdicts disagree on ${formatCount(disagreements.length, 'row')}: ${names}. Such a row counts as unsure until they agree.`,
  ];
}
