// Reduces the lines of one or more sheets to one answer for each row, and those to the state that a round learns from.
import { NEGATIVE, UNLABELED } from '../labels/label-counts.ts';
import type { DepartedVerdict, Query, ReviewState } from '../labels/sample.ts';
import type { Disagreement } from '../schemas/results.ts';
import { type Answer, formatAnswer } from './sheet/answers.ts';
import type { RowMatch } from './sheet/fingerprint.ts';
import { getLineId, type Line } from './sheet/lines.ts';
import type { VerdictFile } from './sheet/verdict-file.ts';
import type { QueryRecord } from './store/queries.ts';
import { getReviewerName } from './store/reconcile.ts';
import { isOverruled, type Revision } from './store/revisions.ts';

export type AnsweredFile = Omit<VerdictFile, 'lines' | 'state' | 'disagreements' | 'warnings'>;

/** A line with the file that has it. */
export interface FileLine {
  file: AnsweredFile;
  line: Line;
  record?: QueryRecord;
  match?: RowMatch;
  history: Revision[];
}

/** The first line that asked about a row of the input, with the answer of all its lines. */
export interface MergedRow extends Line, RowMatch {
  record?: QueryRecord;
}

export interface MergedAnswers {
  rows: MergedRow[];
  /** The lines of each row, whether or not the input still has it. */
  groups: FileLine[][];
  state: ReviewState;
  disagreements: Disagreement[];
}

const MIN_KNOWN_COUNT = 2;

export function mergeAnswers(files: AnsweredFile[]): MergedAnswers {
  const fileLines = files.flatMap((file) =>
    file.sheetLines.map((line): FileLine => {
      const id = getLineId(line);
      const history = file.histories.get(file.queries.get(id)?.queryId ?? 0) ?? [];
      return { file, line, record: file.records.get(id), match: file.matches.get(id), history };
    }),
  );
  const getRowKey = ({ match, record }: FileLine): number | string =>
    match?.row ?? `departed ${record?.exactFingerprint ?? record?.key.fingerprint}`;
  const groups = [...Map.groupBy(fileLines, getRowKey).values()].map((group) =>
    group.sort((a, b) => a.line.round - b.line.round || Number(!a.line.key) - Number(!b.line.key)),
  );
  const conflictingRounds = findConflictingRounds(fileLines);
  const [rows, departed, disagreements]: [MergedRow[], DepartedVerdict[], Disagreement[]] = [[], [], []];
  for (const group of groups) {
    const first = group.find(({ line }) => line.round > 0) ?? group[0];
    const { line, match, record } = first;
    const labels = listLabels(group);
    const isAnswered = group.some((each) => each.line.answer !== 'open');
    const answer: Answer = labels.length === 1 ? labels[0] : isAnswered ? 'unsure' : 'open';
    if (match) {
      const draw = conflictingRounds.has(line.round) ? undefined : describeDraw(first);
      rows.push({ ...line, ...match, answer, record, design: { ...line.design, draw } });
      if (labels.length > 1 && match.label === UNLABELED) disagreements.push(describeDisagreement(group, match.row));
    } else if (typeof answer === 'number' && record?.isVerified)
      departed.push({ label: answer, values: record.values });
  }
  const state = buildState(rows, files[0].table.totals.known);
  return { rows, groups, state: departed.length > 0 ? { ...state, departed } : state, disagreements };
}

/** The distinct verdicts of `group` that are a class or no, and that no decision has overruled. */
function listLabels(group: FileLine[]): number[] {
  const answered = group.filter(({ line }) => typeof line.answer === 'number');
  const formatVerdict = ({ file, line }: FileLine): string => formatAnswer(line.answer, file.table);
  const decidesAll = (decider: FileLine): boolean => {
    const latest = decider.history.at(-1);
    if (!latest?.overruled || latest.verdict !== formatVerdict(decider)) return false;
    return answered
      .filter((other) => other.line.answer !== decider.line.answer)
      .every((other) => isOverruled(latest.overruled, getReviewerName(other.file.path), formatVerdict(other)));
  };
  const decisions = answered.filter(decidesAll);
  return [...new Set((decisions.length > 0 ? decisions : answered).map(({ line }) => line.answer as number))];
}

/** The rounds that were run separately for different sheets. Their draws are not one sample. */
function findConflictingRounds(fileLines: FileLine[]): Set<number> {
  const designs = new Map<number, Set<string>>();
  for (const { round, design } of fileLines.map(({ line }) => line)) {
    if (design.draw) designs.getOrInsert(round, new Set()).add(`${design.draw.population} ${design.draw.maxWeight}`);
  }
  return new Set(designs.keys().filter((round) => (designs.get(round) as Set<string>).size > 1));
}

/** The line's draw, with the number of present rows that had no chance to be in its sample. */
function describeDraw({ file, line: { design }, record }: FileLine): Query['draw'] {
  const hasNoExport = record !== undefined && record.exportId === undefined;
  const addedCount = hasNoExport && file.hasUnknownExport ? Infinity : file.addedCounts.get(record?.exportId ?? 0);
  return design.draw && addedCount ? { ...design.draw, addedCount } : design.draw;
}

function describeDisagreement(group: FileLine[], row: number): Disagreement {
  const verdicts = group
    .filter(({ line }) => typeof line.answer === 'number')
    .map(({ file, line }) => ({
      reviewer: getReviewerName(file.path),
      file: file.path,
      line: line.lineIndex + 1,
      verdict: formatAnswer(line.answer, file.table),
    }));
  return { row, name: group[0].record?.name || `row ${row + 1}`, verdicts };
}

function buildState(rows: MergedRow[], knownTotals: number[]): ReviewState {
  const state: ReviewState = { verdicts: [], open: [], unsure: [] };
  const knownCounts = [...knownTotals];
  for (const merged of rows) {
    const { answer, label, design } = merged;
    const query = toQuery(merged);
    if (typeof answer !== 'number') {
      if (label === UNLABELED) state[answer].push(query);
    } else if (label === UNLABELED) state.verdicts.push({ ...query, label: answer });
    // A reviewed row stays one when the input gets its label, unless its class would be left with too few known rows.
    else if (!design.wasLabeled && (label === NEGATIVE || knownCounts[label - 1]-- > MIN_KNOWN_COUNT)) {
      state.verdicts.push({ ...query, label, isLabeledInInput: true });
    }
  }
  return state;
}

export function toQuery({ row, inclusionProbability, round, design }: MergedRow): Query {
  return { row, chance: inclusionProbability, round, draw: design.draw, knownCount: design.knownCount };
}
