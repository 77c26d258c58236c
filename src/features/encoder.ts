import type { Column, NumberColumn, TextColumn } from '../columns/column.ts';
import { getCurveSegments } from '../learners/evaluate-curve.ts';
import type { TileWriter } from '../learners/features.ts';
import type { Kernel } from '../learners/kernel.ts';
import { foldCategory } from '../learners/text/fold-text.ts';
import { createTokenPredictor } from '../learners/text/predict.ts';
import type { FieldEncoding, NumberScale, TextEncoding, TimeEncoding } from './encoding.ts';
import { countFieldFeatures, countScaleFeatures, countUnsupervisedFeatures } from './encoding.ts';
import { isIdentifierStyle } from './text-style.ts';
import { CYCLES, computeAges, toMilliseconds } from './time.ts';
import { listTokenInputs, type TokenInput } from './token-inputs.ts';
import { splitVectorColumn } from './vector.ts';

/** `columns` are in the order of the encoding. */
export type Encoder = (columns: Column[]) => TileWriter;

/** The text length at which the length feature is 0.5. Chosen by hand, and fixed by the model format. */
const HALF_SATURATION_LENGTH = 40;

export function createEncoder(kernel: Kernel, encoding: FieldEncoding[]): Encoder {
  const encoders = encoding.map((_, index) => createFieldEncoder(kernel, encoding, index));
  const widths = encoding.map(countFieldFeatures);
  return (columns) => {
    const writers = encoders.map((encode) => encode(columns));
    return concatWriters(writers, widths);
  };
}

/** `widths` has the feature count of each of `writers`. The default is 1. */
function concatWriters(writers: TileWriter[], widths: number[] = []): TileWriter {
  return (output, stride, start, count) => {
    for (let i = 0, pointer = output; i < writers.length; pointer += (widths[i++] ?? 1) * stride * 4) {
      writers[i](pointer, stride, start, count);
    }
  };
}

/** As `createEncoder`, for the features of `encoding[index]` only. */
export function createFieldEncoder(kernel: Kernel, encoding: FieldEncoding[], index: number): Encoder {
  const encodeUnsupervised = createUnsupervisedEncoder(kernel, encoding, index);
  const tokenEncoders = listTokenInputs(encoding, index).map((input) => createTokenEncoder(kernel, input));
  if (tokenEncoders.length === 0) return encodeUnsupervised;
  return (columns) =>
    concatWriters(
      [encodeUnsupervised(columns), ...tokenEncoders.flatMap((encode) => encode(columns))],
      [countUnsupervisedFeatures(encoding[index])],
    );
}

/** The returned function gives one writer for each class. */
function createTokenEncoder(kernel: Kernel, { spec, model, read }: TokenInput): (columns: Column[]) => TileWriter[] {
  const stride = model.biases.length + 1;
  const predict = createTokenPredictor(kernel, spec, model);
  return (columns) => {
    const { codes, sums } = predict(read(columns));
    return model.biases.map((bias, k) =>
      createRowWriter(kernel, (row) => Math.min(1, Math.max(0, bias + sums[(codes[row] + 1) * stride + 1 + k]))),
    );
  };
}

function createUnsupervisedEncoder(kernel: Kernel, encoding: FieldEncoding[], index: number): Encoder {
  const field = encoding[index];
  switch (field.kind) {
    case 'number': {
      const encode = createNumberEncoder(kernel, field);
      return (columns) => encode(columns[index] as NumberColumn);
    }
    case 'text':
      return createOneHotEncoder(kernel, field, index);
    case 'tokens':
      return (columns) => {
        const { codes, dictionary } = columns[index] as TextColumn;
        // The length of a sequential id would leak when it was assigned.
        if (isIdentifierStyle(field.style)) return createRowWriter(kernel, (row) => Number(codes[row] >= 0));
        return createRowWriter(kernel, (row) =>
          codes[row] < 0 ? 0 : 1 - HALF_SATURATION_LENGTH / (HALF_SATURATION_LENGTH + dictionary[codes[row]].length),
        );
      };
    case 'time':
      return createTimeEncoder(kernel, encoding, index);
    case 'vector': {
      const encoders = field.elements.map((element) => createNumberEncoder(kernel, element));
      return (columns) =>
        concatWriters(
          splitVectorColumn(columns[index] as TextColumn, encoders.length).map((column, i) => encoders[i](column)),
          field.elements.map(countScaleFeatures),
        );
    }
  }
}

function createRowWriter(kernel: Kernel, computeFeature: (row: number) => number): TileWriter {
  return (output, _stride, start, count) => {
    const values = kernel.viewFloats(output, count);
    for (let row = 0; row < count; row++) values[row] = computeFeature(start + row);
  };
}

function createNumberEncoder(kernel: Kernel, scale: NumberScale): (column: NumberColumn) => TileWriter {
  const { x, y } = scale.curve;
  const segments = kernel.store(getCurveSegments(scale.curve));
  return (column) => (output, stride, start, count) => {
    const values = column.values.subarray(start, start + count);
    if (scale.offset === 0) kernel.f32.set(values, output / 4);
    else subtractOffset(kernel.viewFloats(output, count), values, scale.offset);
    if (scale.hasMissingIndicator) kernel.call.markMissing(output + stride * 4, output, stride);
    kernel.call.applyCurve(output, stride, segments, x.length - 1, y[0], scale.imputedValue);
  };
}

function createTimeEncoder(kernel: Kernel, encoding: FieldEncoding[], index: number): Encoder {
  const field = encoding[index] as TimeEncoding;
  const { age } = field;
  const encodeAge = age && createNumberEncoder(kernel, age);
  return (columns) => {
    const readTimes = (fieldIndex: number): Float64Array =>
      toMilliseconds((columns[fieldIndex] as NumberColumn).values, (encoding[fieldIndex] as TimeEncoding).unit);
    const times = readTimes(index);
    const writers = field.cycles
      .map((cycle) => CYCLES[cycle].getPhase)
      .map((getPhase) => createRowWriter(kernel, (row) => (Number.isNaN(times[row]) ? 0.5 : getPhase(times[row]))));
    if (field.hasMissingIndicator) writers.push(createRowWriter(kernel, (row) => Number(Number.isNaN(times[row]))));
    if (encodeAge) writers.push(encodeAge(computeAges(times, readTimes(age.fieldIndex))));
    return concatWriters(writers);
  };
}

/** The returned function maps a dictionary to indices in `categories`, by `code + 1`. An unlisted value gets -1. */
export function createCategoryLookup(
  categories: (string | null)[],
  caseSensitive = false,
): (dictionary: string[]) => Int32Array {
  const toKey = (text: string | null): string | null => (caseSensitive || text === null ? text : foldCategory(text));
  const indices = new Map(categories.map((category, index) => [toKey(category), index]));
  return (dictionary) => Int32Array.from([null, ...dictionary], (text) => indices.get(toKey(text)) ?? -1);
}

function createOneHotEncoder(kernel: Kernel, { categories, caseSensitive }: TextEncoding, index: number): Encoder {
  if (categories.length === 0) return () => () => {};
  const lookUpCategories = createCategoryLookup(categories, caseSensitive);
  return (columns) => {
    const { codes, dictionary } = columns[index] as TextColumn;
    const categoryIndices = lookUpCategories(dictionary);
    return (output, stride, start, count) => {
      const features = kernel.viewFloats(output, categories.length * stride).fill(0);
      writeOneHot(features, stride, codes.subarray(start, start + count), categoryIndices);
    };
  };
}

export function subtractOffset(output: Float32Array, values: NumberColumn['values'], offset: number): void {
  for (let row = 0; row < output.length; row++) output[row] = values[row] - offset;
}

function writeOneHot(output: Float32Array, stride: number, codes: Int32Array, categoryIndices: Int32Array): void {
  for (let row = 0; row < codes.length; row++) {
    const categoryIndex = categoryIndices[codes[row] + 1];
    if (categoryIndex >= 0) output[categoryIndex * stride + row] = 1;
  }
}
