import { parse } from 'node:path';
import type { NamedColumn } from '../../src/columns/column.ts';
import { readFeatures } from '../../src/features/read-features.ts';
import { countLabels } from '../../src/labels/count-labels.ts';
import { buildLabelMapping } from '../../src/labels/label-mapping.ts';
import { findLabelOrigin } from '../../src/labels/label-origin.ts';
import { sampleWithoutReplacement } from '../../src/math/random.ts';
import type { Pool } from '../../src/pool/pool.ts';
import { openInput } from '../../src/table/open-input.ts';
import type { Sampler } from '../examples/sampler.ts';

/** Rows whose kinds are all known. Problems are cut from it. */
export interface Population {
  name: string;
  columns: NamedColumn[];
  kinds: Int32Array;
}

/** Reads a whole table, whose column `truth` gives each row's kind. */
export async function readPopulation(path: string, truth: string, pool: Pool): Promise<Population> {
  await using source = await openInput(path, { pool });
  const origin = await findLabelOrigin(source, undefined, { label: truth }, { pool });
  const { blocks } = await countLabels(
    origin,
    (counts) => buildLabelMapping(origin.name, counts, { positive: [String([...counts.keys()][0])] }),
    { pool },
  );
  const rows = Float64Array.from({ length: blocks.reduce((sum, { length }) => sum + length, 0) }, (_, row) => row);
  const fields = source.fields.map((field) => (field.name === truth ? { ...field, kind: 'text' as const } : field));
  const columns = await readFeatures(blocks, rows, fields, { pool });
  const kinds = columns.find(({ name }) => name === truth)?.column;
  if (kinds?.kind !== 'text') throw new Error(`${path} has no column ${truth}`);
  return { name: parse(path).name, columns: columns.filter(({ name }) => name !== truth), kinds: kinds.codes };
}

/** Clouds of points, from indistinguishable to far apart, some with long tails. */
export function simulatePopulation({ uniform, normal }: Sampler): Population {
  const upTo = (most: number): number => 1 + Math.floor(uniform() * most);
  const [rows, useful, clouds] = [12_000, upTo(8), 1 + upTo(upTo(6))];
  const gap = 0.7 + 9 * uniform() ** 1.3;
  const kinds = Int32Array.from({ length: rows }, () => upTo(clouds) - 1);
  const tails = uniform() < 0.3 ? 0.4 : 0;
  const reach = Float32Array.from(kinds, () => Math.exp(normal(0, tails)));
  const centres = Array.from({ length: clouds }, (_, cloud) => {
    const direction = Array.from({ length: useful }, () => normal(0, 1));
    return direction.map((part) => (cloud > 0 ? (gap * part) / Math.hypot(...direction) : 0));
  });
  const columns = Array.from({ length: useful + upTo(10) - 1 }, (_, at): NamedColumn => {
    const values = Float32Array.from(kinds, (kind, row) => normal(centres[kind][at] ?? 0, reach[row]));
    return { name: `x${at}`, column: { kind: 'number', values } };
  });
  return { name: 'simulated', columns, kinds };
}

/** Assigns the kinds to the rows at random, so that no column is informative. */
export function shuffleKinds(population: Population, { uniform }: Sampler): Population {
  const { kinds } = population;
  return { ...population, kinds: sampleWithoutReplacement(kinds.slice(), kinds.length, uniform) };
}
