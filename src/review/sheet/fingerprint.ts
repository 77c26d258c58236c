// Fingerprints are stored in users' files, so the result for a given row must never change.

import { type OpenBlock, openCachedBlock } from '../../columns/cached-block.ts';
import type { Column, NamedColumn } from '../../columns/column.ts';
import { pickRows } from '../../columns/pick-rows.ts';
import { readColumns } from '../../columns/read-columns.ts';
import { type Labelling, readLabels } from '../../labels/label-rule.ts';
import { createIndexRange } from '../../math/vectors.ts';
import type { Block, Field } from '../../table/source.ts';

const floatView = new DataView(new ArrayBuffer(8));
const BOOLEAN_VALUES = new Map([
  ['true', 1],
  ['false', 0],
]);
/** Text with a leading zero, or with more digits than a double holds, is an identifier. */
const NOT_A_NUMBER = /^[+-]?(?:0\w|\d{16,}$)/;

/** The finalizer of MurmurHash3. */
function mixBits(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

/** Unless `isExact`, non-integers are rounded to float32, so that a copy of the input in another format has the same hash. */
function hashNumber(value: number, seed: number, isExact: boolean): number {
  floatView.setFloat64(0, (isExact || Number.isInteger(value) ? value : Math.fround(value)) + 0);
  return mixBits(mixBits(seed ^ floatView.getInt32(0)) ^ floatView.getInt32(4));
}

function hashText(text: string, seed: number): number {
  let hash = ~seed;
  for (let index = 0; index < text.length; index++) hash = mixBits(hash ^ text.charCodeAt(index));
  return hash;
}

function hashCell(text: string, seed: number, isExact: boolean): number {
  const value = BOOLEAN_VALUES.get(text.toLowerCase()) ?? (NOT_A_NUMBER.test(text) ? Number.NaN : Number(text));
  return Number.isNaN(value) ? hashText(text, seed) : hashNumber(value, seed, isExact);
}

/** Adds the hash of each value that is not missing to its row's sum. */
function addColumn(sums: Uint32Array, column: Column, seed: number, isExact: boolean): void {
  if (column.kind === 'number') {
    const { values } = column;
    for (let row = 0; row < sums.length; row++)
      if (!Number.isNaN(values[row])) sums[row] += hashNumber(values[row], seed, isExact);
    return;
  }
  const hashes = new Float64Array(column.dictionary.length).fill(Number.NaN);
  for (let row = 0; row < sums.length; row++) {
    const code = column.codes[row];
    if (code < 0) continue;
    if (Number.isNaN(hashes[code])) hashes[code] = hashCell(column.dictionary[code], seed, isExact);
    sums[row] += hashes[code];
  }
}

/** 53 bits for each row, whatever the order of the columns, and whether numbers are stored as numbers or as text. */
export function computeFingerprints(columns: NamedColumn[], rows: number, isExact = false): Float64Array {
  const [low, high] = [1, 2].map((half) => {
    const sums = new Uint32Array(rows);
    for (const { name, column } of columns) addColumn(sums, column, hashText(name, mixBits(half)), isExact);
    return sums;
  });
  return Float64Array.from(low, (sum, row) => sum + (high[row] >>> 11) * 2 ** 32);
}

/** What a scan looks for. */
export interface SearchTargets {
  /** For each fingerprint, the maximum matches with one label and one exact fingerprint. */
  maxCounts: Map<number, number>;
  /** A scan keeps these, and only a few other exact fingerprints for each fingerprint. */
  exactFingerprints: Set<number>;
}

export interface FingerprintTask {
  block: Block;
  labelling: Labelling;
  fields: Field[];
  /** Ascending row indices in the block, or else what to scan it for. */
  targets: Int32Array | SearchTargets;
}

export interface RowMatch {
  row: number;
  fingerprint: number;
  /** With fractions to double precision. Absent if the row was not read. */
  exactFingerprint?: number;
  label: number;
}

const MAX_INEXACT_VARIANTS = 8;

/** Creates a stateful predicate that bounds the matches of a scan, however many rows share a fingerprint. */
export function createMatchFilter({ maxCounts, exactFingerprints }: SearchTargets): (match: RowMatch) => boolean {
  const matchCounts = new Map<string, number>();
  const variantsByFingerprint = new Map<number, Set<number>>();
  return ({ fingerprint, exactFingerprint = fingerprint, label }) => {
    if (!exactFingerprints.has(exactFingerprint)) {
      const variants = variantsByFingerprint.getOrInsertComputed(fingerprint, () => new Set());
      if (variants.size < MAX_INEXACT_VARIANTS) variants.add(exactFingerprint);
      if (!variants.has(exactFingerprint)) return false;
    }
    const key = `${exactFingerprint} ${label}`;
    const matchCount = (matchCounts.get(key) ?? 0) + 1;
    matchCounts.set(key, matchCount);
    return matchCount <= (maxCounts.get(fingerprint) as number);
  };
}

/** Returns the rows that match `targets`, with indices relative to the block. */
export async function fingerprintBlock({ block, labelling, fields, targets }: FingerprintTask): Promise<RowMatch[]> {
  using reader = await openCachedBlock(block);
  const isScan = 'maxCounts' in targets;
  const columns = await readLossless(reader, fields, isScan ? undefined : targets);
  const fingerprints = computeFingerprints(columns, isScan ? reader.rows : targets.length);
  const allIndices = createIndexRange(fingerprints.length);
  const indices = isScan ? allIndices.filter((index) => targets.maxCounts.has(fingerprints[index])) : allIndices;
  const matched = columns.map(({ name, column }) => ({ name, column: pickRows(column, indices) }));
  const exactFingerprints = computeFingerprints(matched, indices.length, true);
  const labels = await readLabels(reader, labelling);
  const matches = Array.from(indices, (index, position): RowMatch => {
    const row = isScan ? index : targets[index];
    return { row, fingerprint: fingerprints[index], exactFingerprint: exactFingerprints[position], label: labels[row] };
  });
  return isScan ? matches.filter(createMatchFilter(targets)) : matches;
}

/** Reads numeric fields as numbers, which is faster, and again as text if a value may exceed double precision. */
export async function readLossless(reader: OpenBlock, fields: Field[], rows?: Int32Array): Promise<NamedColumn[]> {
  const requests = fields.map(({ name, kind }) => ({ name, as: kind === 'number' ? kind : ('text' as const) }));
  const columns = await readColumns(reader, requests, rows);
  for (const [index, column] of columns.entries()) {
    if (column.kind === 'text' || !column.values.some((value: number) => Math.abs(value) >= 1e15)) continue;
    [columns[index]] = await readColumns(reader, [{ name: fields[index].name, as: 'text' }], rows);
  }
  return columns.map((column, index) => ({ name: fields[index].name, column }));
}
