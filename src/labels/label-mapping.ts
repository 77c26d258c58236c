import { HalflitError } from '../errors.ts';
import { formatCount, formatList, quoteForShell, quoteValue } from '../format-text.ts';
import { checkLimit, LIMITS } from '../limits.ts';
import type { LabelChoices } from '../schemas/options.ts';
import type { LabelValue } from '../schemas/results.ts';
import { type LabelCounts, NEGATIVE, UNLABELED } from './label-counts.ts';
import { assignLabelRoles } from './label-roles.ts';
import { compareKeys, normalizeLabel } from './normalize-label.ts';

/** A row count or a label for each raw value of a label column. Null is a missing value. */
export type RawLabelMap = Map<string | null, number>;

export interface LabelMapping {
  classes: string[];
  labels: RawLabelMap;
  values: LabelValue[];
  totals: LabelCounts;
}

interface KeyGroup {
  key: string | null;
  name: string | null;
  rows: number;
}

/** Maps each raw value in `counts` to a label, and validates the result. `location` names the column in errors. */
export function buildLabelMapping(location: string, counts: RawLabelMap, choices: LabelChoices): LabelMapping {
  const groups = groupRawLabels(counts);
  const throwLabelError = (advice: string): never => {
    const descriptions = groups.map(
      ({ name, rows }) => `${name === null ? 'blank' : quoteValue(name)} (${formatCount(rows, 'row')})`,
    );
    throw new HalflitError(`${location} holds ${formatList(descriptions)}. ${advice}`);
  };
  const keys = groups.flatMap(({ key }) => key ?? []).reverse();
  const getRawLabel = (key: string): string => groups.find((group) => group.key === key)?.name ?? key;
  const column = { keys, hasBlank: keys.length < groups.length, getRawLabel, throwLabelError };
  const roles = assignLabelRoles(column, choices);
  const known = roles.classes.sort(([a], [b]) => compareKeys(a, b));
  checkLimit(location, known.length, 'classes', LIMITS.classes, 'Name some with --positive, or pass --one-class');

  const getLabel = (key: string | null): number => {
    if (key === null) return UNLABELED;
    if (roles.negative.includes(key)) return NEGATIVE;
    return known.findIndex((classKeys) => classKeys.includes(key)) + 1 || UNLABELED;
  };
  const labels = groups.map(({ key }) => getLabel(key));
  const countRows = (label: number): number =>
    groups.reduce((sum, { rows }, i) => sum + (labels[i] === label ? rows : 0), 0);
  const knownCounts = known.map((_, index) => countRows(index + 1));
  const totals = { unlabeled: countRows(UNLABELED), negative: countRows(NEGATIVE), known: knownCounts };
  const names = known.map((_, index) => groups[labels.indexOf(index + 1)].name as string);

  if (totals.unlabeled === 0) {
    throwLabelError('No row is unlabeled. Leave their label blank, or name only the known rows with --positive');
  }
  const singletonIndex = totals.known.indexOf(1);
  // Beside a larger class, a value in one row is more often a typing error than a class.
  if (singletonIndex >= 0 && choices.positive === undefined && totals.known.some((count) => count > 1)) {
    const otherNames = names.filter((_, index) => totals.known[index] > 1).map(quoteForShell);
    throwLabelError(
      `Only one row is known as ${quoteValue(names[singletonIndex])}. If it is mistyped, correct it or leave it out: ` +
        `--positive ${otherNames.join(' ')}. If it is a class, name it too: --positive ${names.map(quoteForShell).join(' ')}`,
    );
  }
  if (known.length > 1 && known.flat().includes('negative')) {
    throwLabelError('A class can\'t be named "negative", which is the guess for none of them. Rename it');
  }
  return {
    classes: known.length === 1 ? ['positive'] : names,
    labels: new Map([...counts.keys()].map((rawLabel) => [rawLabel, getLabel(normalizeLabel(rawLabel))])),
    values: groups.map(({ name, rows }, index) => ({ value: name, rows, meaning: getLabelRole(labels[index]) })),
    totals,
  };
}

function getLabelRole(label: number): LabelValue['meaning'] {
  if (label === UNLABELED) return 'unlabeled';
  return label === NEGATIVE ? 'negative' : 'known';
}

/** Groups raw values by `normalizeLabel`, most frequent first. The result is independent of the order of `counts`. */
function groupRawLabels(counts: RawLabelMap): KeyGroup[] {
  const groups = new Map<string | null, KeyGroup>();
  const byFrequency = [...counts].sort(([a, x], [b, y]) => y - x || compareKeys(a ?? '', b ?? ''));
  for (const [rawLabel, rows] of byFrequency) {
    const key = normalizeLabel(rawLabel);
    const name = key === null || /^-?\d+$/.test(key) ? key : (rawLabel as string).trim();
    groups.getOrInsert(key, { key, name, rows: 0 }).rows += rows;
  }
  return [...groups.values()].sort((a, b) => b.rows - a.rows || compareKeys(b.key ?? '', a.key ?? ''));
}
