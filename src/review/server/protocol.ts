// The protocol between the server and its page. A verdict is its text in the file, or empty for an open row.
import type { Interval, ReviewProgress } from '../../schemas/results.ts';
import type { ListedVerdict } from '../verdicts.ts';

export const MAX_NOTE_LENGTH = 2_000;
export const SEARCH_PAGE_SIZE = 50;
export const TABLE_FORMATS = ['csv', 'xlsx', 'parquet'] as const;

/** The format of the scored table, or `html` for the report. */
export type ResultFormat = (typeof TABLE_FORMATS)[number] | 'html';

export interface Cell {
  column: string;
  value: string;
  /** The value of the resembled row. */
  known?: string;
  isReason: boolean;
  /** The ranges of `value` that the reasons quote: ascending, disjoint, and with exclusive ends. */
  highlights: [start: number, end: number][];
}

export interface Card {
  /** Stable when the row moves in the input, or its line moves in the file. */
  id: string;
  name: string;
  /** The row was sampled at random, with an inclusion probability below 1. */
  isRandomSample: boolean;
  /** The verdict that confirms the row's most probable class. */
  topClassVerdict?: string;
  reasons: string[];
  /** The row that it resembles, as in `known row 17` or `your hit c-1042`. */
  resembles?: string;
  title?: Cell;
  /** The cells that are too long for a table, in input order. */
  longTexts: Cell[];
  /** The other cells. Those named in the reasons come first. */
  cells: Cell[];
  omittedColumnCount: number;
}

/** A queried row and its verdict. */
export type Entry = ListedVerdict;

/** The estimated hidden count, or in an audit the total, after a round. */
export interface RoundEstimate extends Interval {
  verdicts: number;
}

/** What the page shows that is constant during a session. */
export interface PageSettings {
  /** Replaces the question that is derived from the class names. */
  question?: string;
  /** The shell-quoted `label` command that writes the scored table and the report, and where to run it. */
  command: string;
  workingDirectory: string;
}

export interface SessionView extends PageSettings {
  /** Incremented on every change. */
  version: number;
  input: string;
  file: string;
  classes: { name: string; word?: string; verdict: string }[];
  /** The first open rows, in query order. */
  cards: Card[];
  /** The entries that were added or changed after the version that the request names, in query order. */
  changedEntries: Entry[];
  /** As of the latest round. */
  progress: ReviewProgress;
  estimates: RoundEstimate[];
  /** The number of verdicts changed since that round. */
  pendingCount: number;
  isTraining: boolean;
  warnings: string[];
  /** The number of verdicts that this session has written back to a sheet that had lost them. */
  restoredCount: number;
  /** Why the sheet can't be read or updated. */
  sheetError?: string;
  /** Why the latest round failed. */
  roundError?: string;
}

export interface VerdictChange {
  id: string;
  /** The change is made only if the row still has this verdict. */
  from: string;
  to: string;
  /** Undefined keeps the stored note. */
  note?: string;
  /** Settles a disagreement between reviewers. */
  isDecision?: boolean;
}

export const VERDICT_FILTERS = ['all', 'hits', 'no', 'unsure', 'notes', 'disagreements'] as const;

export interface SearchRequest {
  query: string;
  filter: (typeof VERDICT_FILTERS)[number];
  offset: number;
}

export interface SearchResult {
  total: number;
  /** At most `SEARCH_PAGE_SIZE` matches from `offset`, the latest query first. */
  matches: { id: string; preview: string }[];
}

export function isHit(verdict: string): boolean {
  return !['', 'no', 'unsure'].includes(verdict);
}
