import { openTestVerdictFile, readRecords, writeRecords } from './verdicts.ts';

export const ROWS = Array.from({ length: 40 }, (_, row) => ({
  account: String(9007199254740993000n + BigInt(row)),
  size: String(((row * 37) % 11) + 0.25),
  town: ['Köln', 'Oslo', 'Lima'][row % 3],
  label: row >= 34 ? '1' : '',
}));
export const getVerdicts = ({ state }) => Object.fromEntries(state.verdicts.map(({ row, label }) => [row, label]));
export const editRecords = (file, change, options?) => writeRecords(file, change(readRecords(file)), options);
export const fillVerdicts = (file, ...verdicts) =>
  editRecords(file, (lines) => lines.map((line, index) => ({ ...line, verdict: verdicts[index] ?? '' })));
export const shuffleItems = (items, random) =>
  items
    .map((item) => [random(), item])
    .sort((a, b) => a[0] - b[0])
    .map(([, item]) => item);

/** `path` maps a file name into a temporary directory. */
export function createVerdictFixtures(pool, path) {
  const openFile = (input, file, options?) => openTestVerdictFile(pool, input, file, options);
  let fileCount = 0;
  /** Rows 7, 2, 20 and 11 are yes, no, unsure and open. */
  async function createReviewedFile(rows = ROWS, options = {}) {
    const [input, file] = [writeRecords(path(`in-${++fileCount}.csv`), rows), path(`review-${fileCount}.csv`)];
    await openFile(input, file, { query: [7, { row: 2, chance: 0.0123456789 }, 20, 11], ...options });
    fillVerdicts(file, 'yes', 'no', 'unsure');
    return { input, file };
  }

  return { openFile, createReviewedFile };
}
