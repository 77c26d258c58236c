import { mean } from '../../src/math/statistics.ts';
import { formatMarkdownTable } from '../markdown.ts';
import type { Claims, RankingResult } from './measure-ranking.ts';
import type { ReviewResult } from './measure-review.ts';
import type { Problem } from './problems.ts';

const TITLE_BY_GROUP: Record<string, string> = {
  '1-known': '1 known',
  '5-known': '5 known',
  numbers: 'Numbers and categories',
  text: 'Text',
  ids: 'Ids and times',
};

/** NaN, which stands for a figure that was not measured, gives an empty cell. */
function formatDecimal(value: number, digitCount = 3, suffix = ''): string {
  return Number.isFinite(value) ? value.toFixed(digitCount) + suffix : '';
}

function formatRate(fraction: number): string {
  return formatDecimal(100 * fraction, 0, '%');
}

function computeMean<Item>(items: Item[], getValue: (item: Item) => number | undefined): number {
  return items.length > 0 ? mean(items.map((item) => getValue(item) ?? Number.NaN)) : Number.NaN;
}

/** Each kind of table gets the peer with the highest mean average precision on that kind. */
export function computeBestPeerAp(problems: RankingResult['problem'][]): number {
  let total = 0;
  for (const kindProblems of Map.groupBy(problems, ({ kind }) => kind).values()) {
    if (kindProblems.some(({ peers }) => !peers)) return Number.NaN;
    const peerNames = Object.keys(kindProblems[0].peers?.apByPeer ?? {});
    const meanAps = peerNames.map((name) => computeMean(kindProblems, ({ peers }) => peers?.apByPeer[name]));
    total += kindProblems.length * Math.max(...meanAps);
  }
  return total / problems.length;
}

function formatRankingRow([title, results]: [string, RankingResult[]]): string[] {
  const problems = results.map(({ problem }) => problem);
  const ap = computeMean(results, (result) => result.ap);
  const peerAp = computeBestPeerAp(problems);
  const supervisedAp = computeMean(problems, ({ peers }) => peers?.supervisedAp);
  return [
    title,
    String(results.length),
    String(results.filter(({ claims }) => !claims).length),
    ...[ap, peerAp, supervisedAp].map((value) => formatDecimal(value)),
    supervisedAp > peerAp ? formatRate((ap - peerAp) / (supervisedAp - peerAp)) : '',
  ];
}

function formatClaimRow([title, results]: [string, RankingResult[]]): string[] {
  const averageClaim = (name: keyof Claims): number =>
    computeMean(
      results.flatMap(({ claims }) => claims?.[name] ?? []),
      Number,
    );
  return [
    title,
    String(results.filter(({ claims }) => claims?.isCovered !== undefined).length),
    formatRate(averageClaim('isCovered')),
    formatDecimal(Math.exp(averageClaim('logWidth')), 1),
    ...(['isTopOversold', 'hasBadGuesses', 'recall'] as const).map((name) => formatRate(averageClaim(name))),
  ];
}

function formatReviewRow([title, results]: [string, ReviewResult[]]): string[] {
  const area = computeMean(results, ({ missedArea }) => missedArea);
  const peerArea = computeMean(results, ({ peerMissedArea }) => peerMissedArea);
  return [
    title,
    String(results.length),
    String(results.filter(({ isRejected }) => isRejected).length),
    formatDecimal(area),
    formatDecimal(peerArea),
    formatDecimal(area / peerArea, 2),
  ];
}

function groupResults<Result extends { problem: Problem }>(
  results: Result[],
  getTitle: (problem: Problem) => string,
): [string, Result[]][] {
  return [...Map.groupBy(results, ({ problem }) => getTitle(problem))].sort(([a], [b]) => a.localeCompare(b, 'en'));
}

/** The ranking, claim and review tables, without the empty ones. A row is a group, or a problem if `isPerProblem`. */
export function formatResults(rankings: RankingResult[], reviews: ReviewResult[], isPerProblem: boolean): string {
  const rankingGroups = groupResults(rankings, ({ name, group }) => (isPerProblem ? name : TITLE_BY_GROUP[group]));
  const reviewGroups = groupResults(reviews, ({ name, knownCount }) => (isPerProblem ? name : `${knownCount} known`));
  const tables: [string[], string[][]][] = [
    [
      ['Group', 'Problems', 'Refused', 'halflit', 'Best peer', 'Supervision', 'Gap closed'],
      rankingGroups.map(formatRankingRow),
    ],
    [
      ['Group', 'Intervals', '90% interval holds', 'Width', 'Top oversold', 'Bad guesses', 'Positives found'],
      rankingGroups.map(formatClaimRow),
    ],
    [
      ['Review from', 'Problems', 'Refused', 'Area missed', "With ASReview's model", 'Ratio'],
      reviewGroups.map(formatReviewRow),
    ],
  ];
  return tables.flatMap(([header, rows]) => (rows.length > 0 ? formatMarkdownTable(header, rows) : [])).join('\n');
}
