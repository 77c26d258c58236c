// A three-way merge of one query's lines in a sheet with its history. The base is the revision that a line names, so a
// cell that still has the base's value was not edited, however old the copy of the sheet is.
import type { Revision } from './revisions.ts';

type Entry = Pick<Revision, 'verdict' | 'note'>;

/** The cells of a line. `note` is undefined if the sheet has no such column. */
export interface LineCells {
  revision: number;
  verdict: string;
  note?: string;
}

export interface MergedEntry extends Entry {
  /** The `revision` of the line that was edited. Undefined if the entry is the latest of the history. */
  sheetRevision?: number;
  /** True if copies of the line have different verdicts, of which none is known to be older. */
  isDisputed: boolean;
}

/** Compares a cell with a stored text. */
type CellTest = (cell: string, text: string) => boolean;

const EMPTY_ENTRY: Entry = { verdict: '', note: '' };

export function mergeLines(lines: LineCells[], history: Revision[], isEqual: CellTest): MergedEntry {
  const current = history.at(-1) ?? EMPTY_ENTRY;
  const [verdictLines, noteLines] = (['verdict', 'note'] as const).map((field) => {
    const fresh = lines.filter((line) => !isStale(line, field, history, isEqual));
    const filled = fresh.filter((line) => line[field]);
    return filled.length > 0 ? filled : fresh;
  });
  const verdicts = new Set(verdictLines.map(({ verdict }) => verdict));
  // A later save without the sheet decides between the copies.
  const isDecided =
    history.at(-1)?.sheetRevision === null &&
    verdicts.has(current.verdict) &&
    lines.every(({ revision }) => revision < history.length);
  const isDisputed = verdicts.size > 1 && !isDecided;
  const verdictEdit = verdicts.size > 1 ? undefined : verdictLines.find(({ verdict }) => verdict !== current.verdict);
  const hasCurrentNote = noteLines.some(({ note = '' }) => isEqual(note, current.note));
  const noteEdit = hasCurrentNote ? undefined : noteLines[0];
  return {
    verdict: (verdictEdit ?? current).verdict,
    note: noteEdit?.note ?? current.note,
    sheetRevision: (verdictEdit ?? noteEdit)?.revision,
    isDisputed,
  };
}

/** True if the store has a later value for `field` than `line` has. */
function isStale(line: LineCells, field: keyof Entry, history: Revision[], isEqual: CellTest): boolean {
  const { revision, [field]: cell } = line;
  if (cell === undefined) return true;
  if (revision >= history.length) return false;
  const [base, latest] = [history[revision - 1] ?? EMPTY_ENTRY, history[history.length - 1]];
  if (base[field] === latest[field] && !isReplay(line, field, history, isEqual)) return false;
  // A blank can't withdraw what its author has not seen.
  return cell === '' || isEqual(cell, base[field]) || isReplay(line, field, history, isEqual);
}

/** True if the edit in `line` was recorded before, and has since been changed elsewhere than in that copy of the sheet. */
function isReplay(line: LineCells, field: keyof Entry, history: Revision[], isEqual: CellTest): boolean {
  const isFromCopy = ({ sheetRevision }: Revision): boolean => sheetRevision === line.revision;
  return (
    !isFromCopy(history[history.length - 1]) &&
    history.some((entry) => isFromCopy(entry) && isEqual(line[field] ?? '', entry[field]))
  );
}
