import { formatCount, formatCountRange, formatInteger, formatPercentRange, type Range } from '../format-text.ts';
import { formatDisagreement } from '../review/agreement.ts';
import type { ReviewSummary } from '../schemas/results.ts';
import {
  describeMargin,
  describeRecallAdvice,
  describeRepresentativeTotal,
  describeTotal,
} from '../summary/audit-sentences.ts';
import { formatCommand, formatReviewedCount } from '../summary/sentences.ts';
import { escapeControls } from './escape-controls.ts';
import { formatClasses } from './format-classes.ts';
import { alignColumns, formatSections, type Section } from './format-sections.ts';
import { formatColumnGroups } from './format-summary.ts';

/** Headings of the `label` summary that a review round repeats. */
const COUNT_HEADINGS = ['Hidden', 'Assumed', 'Unfair', 'No signal', 'Few known'];

const MAX_LISTED_DISAGREEMENTS = 20;

/** The summary of a round. `command` holds the arguments of the equivalent `label` command. */
export function formatReview(summary: ReviewSummary, command: string[]): string {
  const { input, rows, labels, columns, warnings } = summary;
  const isAudit = summary.review.goal === 'count';
  const headings = isAudit ? ['Unfair'] : COUNT_HEADINGS;
  const sections = formatClasses(summary).filter(([heading]) => headings.includes(heading));
  const known = `${formatCount(labels.known, 'known row')} from ${labels.source}`;
  return formatSections([
    [
      ['Input', `${input}: ${formatCount(rows, 'row')}, and ${known}`],
      ['Left out', ...formatColumnGroups(columns.leftOut)],
    ],
    [
      formatVerdicts(summary),
      formatAgreement(summary),
      ...(isAudit ? [...formatAudit(summary), ...sections] : [...sections, formatRecall(summary)]),
    ],
    [['Note', ...warnings], formatDisagreements(summary), formatOpenRows(summary), formatNextStep(summary, command)],
  ]);
}

function formatVerdicts({ review: { verdicts, hits, unsure, copies, departed } }: ReviewSummary): Section {
  const none = departed > 0 ? 'none on this input yet' : 'none yet';
  const answered = verdicts > 0 ? formatReviewedCount({ rows: verdicts, hits }) : none;
  return [
    'Verdicts',
    unsure > 0 ? `${answered}, and ${formatCount(unsure, 'row')} left unsure` : answered,
    ...(copies > 0 ? [`That includes ${formatCount(copies, 'copy', 'copies')} of judged rows.`] : []),
    ...(departed > 0
      ? [`It also learns from ${formatCount(departed, 'verdict')} on rows that have left the input or changed.`]
      : []),
  ];
}

function formatAgreement({ review: { agreement } }: ReviewSummary): Section {
  if (!agreement) return ['Agreement'];
  const { agreed, rows, kappa } = agreement;
  const kappaText = kappa === null ? '' : ` (kappa ${kappa.toFixed(2)})`;
  return [
    'Agreement',
    `on ${formatInteger(agreed)} of ${formatCount(rows, 'row')} that two reviewers judged${kappaText}`,
  ];
}

function formatDisagreements({ review: { disagreements } }: ReviewSummary): Section {
  if (disagreements.length === 0) return ['To decide'];
  const omittedCount = disagreements.length - MAX_LISTED_DISAGREEMENTS;
  return [
    'To decide',
    ...disagreements.slice(0, MAX_LISTED_DISAGREEMENTS).map(formatDisagreement),
    ...(omittedCount > 0 ? [`and ${formatInteger(omittedCount)} more, which --json lists`] : []),
    'Each row counts as unsure until you change a verdict so that they agree.',
  ];
}

function formatRecall({ review }: ReviewSummary): Section {
  const { hits, recall, verdicts } = review;
  if (verdicts === 0) return ['Recall'];
  const progress = hits > 0 ? [`The hits are ${formatPercentRange(recall)} of all that were hidden.`] : [];
  return ['Recall', [...progress, describeRecallAdvice(review)].join(' ')];
}

function formatAudit({ review, classes }: ReviewSummary): Section[] {
  const formatRange = (range?: Range | null): string =>
    range ? formatCountRange(range, review.audit.population) : '-';
  const rows = classes.map(({ name, total, totalIfRepresentative }) => [
    escapeControls(name).slice(0, 24),
    formatRange(total),
    formatRange(totalIfRepresentative),
  ]);
  const hasDraws = review.audit.draws > 0;
  return [
    ['Total', describeTotal(review)],
    ['If fair', ...(hasDraws ? [describeRepresentativeTotal(review)] : [])],
    [
      'By class',
      ...(hasDraws && classes.length > 1
        ? alignColumns([['class', 'sample alone', 'if representative'], ...rows])
        : []),
    ],
    ['Margin', ...(hasDraws ? [describeMargin(review)] : [])],
  ];
}

function formatOpenRows({ review: { open, expected, reviewers }, classes }: ReviewSummary): Section {
  const files = reviewers.map(({ file, open, added }) => {
    const addedText = added === open ? '' : added === 0 ? ', none of them new' : `, ${added} of them new`;
    return open === 0 ? `no row of ${file}` : `${formatCount(open, 'row')} in ${file}${addedText}`;
  });
  const hasSignal = open > 0 && classes.every(({ signal }) => signal);
  return ['To check', files.join('; ') + (hasSignal ? `. Expect ${formatCountRange(expected, open)} hits` : '')];
}

function formatNextStep({ review, classes }: ReviewSummary, command: string[]): Section {
  if (
    review.reviewers.some(({ open }) => open > 0) &&
    !(review.goal === 'count' ? review.audit.met : review.recall.reached)
  ) {
    const answers = classes.length > 1 ? 'a class, no or unsure' : 'yes, no or unsure';
    return ['Next', `Write ${answers} in its "verdict" column, save it, and run this command again.`];
  }
  const scoringCommand = formatCommand([...command, '-o', 'scored.csv']);
  return ['Next', 'To score every row with what the verdicts have taught:', { unbroken: scoringCommand }];
}
