import { DATASET_OPTIONS, DEFAULT_OPTIONS, type LabelOptions, RUN_OPTIONS } from '../schemas/options.ts';
import { formatFlag } from '../schemas/parse-options.ts';
import { getInputPaths } from '../table/open-input.ts';

/** The arguments of a `label` command that gives the same scores. A table in memory is written as TABLE. */
export function buildLabelArguments(input: unknown, options: LabelOptions): string[] {
  const defaults: Record<string, unknown> = { ...DEFAULT_OPTIONS, seed: undefined };
  const known = options.known && (getInputPaths(options.known) ?? 'TABLE');
  const flags = Object.entries({ ...options, known, seed: options.seed ?? DEFAULT_OPTIONS.seed }).flatMap(
    ([name, value]) => {
      const affectsScores = name in DATASET_OPTIONS && !(name in RUN_OPTIONS);
      if (!affectsScores || value === undefined || String(value) === String(defaults[name])) return [];
      if (typeof value === 'boolean') return value ? [formatFlag(name)] : name === 'header' ? ['--no-header'] : [];
      if (name === 'verdicts') return [value].flat().flatMap((path) => [formatFlag(name), String(path)]);
      return [formatFlag(name), ...[value].flat().map(String)];
    },
  );
  return ['label', ...(getInputPaths(input) ?? ['TABLE']), ...flags];
}
