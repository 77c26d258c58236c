import { HalflitError } from '../../errors.ts';
import { formatCount } from '../../format-text.ts';
import { getLineId, type SheetContents } from '../sheet/lines.ts';
import type { ReviewedInput } from '../sheet/reviewed-input.ts';
import { readStore } from './database.ts';
import { readExport, type StoredExport } from './exports.ts';
import { findLatestAnsweredReview, findReview, readAbsences, readQueries } from './queries.ts';
import { readStoredReview, type StoredReview } from './reconcile.ts';
import { getStorePath } from './store-path.ts';

/** What a store has for one sheet and one input. */
export interface LoadedReview extends StoredReview {
  /** Absent if the sheet starts a new review. */
  reviewId?: number;
  /** The input, if the store has seen this version of it. */
  presentExport?: StoredExport;
  /** The exports that the queries were sampled from. */
  sampledExports: StoredExport[];
  /** The ids of the queries whose rows the input is known to lack. */
  absences: Set<number>;
  warnings: string[];
}

/** A sheet with no line of a stored review starts a new one. With `restore`, it continues the latest that has verdicts. */
export function loadReview({ path, lines }: SheetContents, input: ReviewedInput, restore: boolean): LoadedReview {
  const empty: LoadedReview = {
    queries: new Map(),
    histories: new Map(),
    lastWrite: { lastQueryId: 0, lastVerdictId: 0 },
    sampledExports: [],
    absences: new Set(),
    warnings: [],
  };
  const mustRestore = restore && lines.length === 0;
  const loaded = readStore(path, (database): LoadedReview => {
    const presentExport = input.version === undefined ? undefined : readExport(database, input.version);
    const sheetReviewId = findReview(database, [...new Set(lines.filter(({ key }) => key).map(getLineId))]);
    const earlier = sheetReviewId === undefined ? findLatestAnsweredReview(database) : undefined;
    const reviewId = mustRestore ? earlier?.reviewId : sheetReviewId;
    if (reviewId === undefined)
      return { ...empty, presentExport, warnings: earlier ? [describeEarlierReview(path, earlier.count)] : [] };
    const queries = readQueries(database, reviewId);
    const exportIds = new Set(queries.values().flatMap(({ exportId }) => (exportId === undefined ? [] : [exportId])));
    return {
      ...readStoredReview(database, reviewId, queries),
      reviewId,
      presentExport,
      sampledExports: Array.from(exportIds, (exportId) => readExport(database, exportId) as StoredExport),
      absences: presentExport ? readAbsences(database, presentExport.exportId) : empty.absences,
      warnings: [],
    };
  });
  if (mustRestore && loaded?.reviewId === undefined)
    throw new HalflitError(`--restore found no verdict in ${getStorePath(path)}. Check the name, or drop --restore`);
  return loaded ?? empty;
}

function describeEarlierReview(path: string, verdictCount: number): string {
  return (
    `${path} starts a new review. Its store keeps ${formatCount(verdictCount, 'verdict')} of an earlier one, which ` +
    `${verdictCount === 1 ? 'is' : 'are'} not used. To go on with that one, remove ${path} now and run review with --restore.`
  );
}
