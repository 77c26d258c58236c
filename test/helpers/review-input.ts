import seedrandom from 'seedrandom';
import { readRecords, writeRecords } from './verdicts.ts';

export const MARKUP = '<img src=x onerror="document.title=1">';

/** Writes one cluster of rows per class in `kinds`. Half of each cluster is known. */
export function writeClusters(path, kinds = ['1']) {
  const random = seedrandom(String(kinds));
  const rows = Array.from({ length: 240 }, (_, row) => {
    const kind = (row % 8) + 1;
    const isHit = kind <= kinds.length;
    const label = isHit && random() < 0.5 ? kinds[kind - 1] : '';
    return { id: `<b>r${row}`, [MARKUP]: (isHit ? 5 * kind : 0) + random(), text: `${MARKUP}${row % 3}`, label };
  });
  return writeRecords(path, rows);
}

/** Writes titles and long abstracts. Those of the class mention `Zolpidem`, inside markup. */
export function writeAbstracts(path) {
  const random = seedrandom('abstracts');
  const pickSyllable = () => 'bdfgkmnrst'[Math.floor(10 * random())] + 'aeiou'[Math.floor(5 * random())];
  const createText = (wordCount) => Array.from({ length: wordCount }, () => pickSyllable().repeat(2)).join(' ');
  const rows = Array.from({ length: 240 }, (_, row) => {
    const isHit = row % 4 === 0;
    const abstract = `${createText(20)} <u>${isHit ? 'Zolpidem' : createText(1)}</u> ${createText(400)}`;
    return { id: `p${row}`, title: createText(14), abstract, label: isHit && random() < 0.5 ? 'relevant' : '' };
  });
  return writeRecords(path, rows);
}

export function buildReviewArgs(input, file) {
  return [input, '--label', 'label', '--id', 'id', '--verdicts', file, '--workers', '1'];
}

/** The `[id, verdict]` of each answered line of the sheet at `path`. */
export function readVerdicts(path) {
  return readRecords(path).flatMap(({ id, verdict }) => (verdict ? [[id, verdict]] : []));
}
