import { loadKernel } from '../load-kernel.ts';

/** An address in the kernel's memory. */
export type Pointer = number;

/** The exports of workers/kernels/learn, which documents their array shapes. */
interface KernelExports {
  applyCurve(values: Pointer, n: number, segments: Pointer, count: number, base: number, missing: number): void;
  countByBounds(counts: Pointer, values: Pointer, n: number, bounds: Pointer): void;
  applyAlgebraicSigmoid(values: Pointer, n: number): void;
  markMissing(to: Pointer, values: Pointer, n: number): void;
  addScaled(to: Pointer, from: Pointer, factor: number, n: number): void;
  multiplyMatrices(
    c: Pointer,
    a: Pointer,
    aRowStep: number,
    aColumnStep: number,
    b: Pointer,
    m: number,
    n: number,
    k: number,
  ): void;
  transposeMatrix(to: Pointer, from: Pointer, m: number, n: number): void;
  applyActivation(values: Pointer, n: number, tanh: boolean): void;
  applyActivationDerivative(errors: Pointer, outputs: Pointer, n: number, tanh: boolean): void;
  applySoftmax(values: Pointer, classes: number, rows: number): void;
  computeOutputErrors(
    to: Pointer,
    outputs: Pointer,
    targets: Pointer,
    weights: Pointer,
    units: number,
    rows: number,
  ): void;
  applyAdamStep(weights: Pointer, gradient: Pointer, moments: Pointer, n: number, rate: number, decay: number): void;
  addUniformNoise(to: Pointer, from: Pointer, n: number, size: number, seed: number): void;
  updateNearestNeighbors(
    rows: Pointer,
    best: Pointer,
    k: number,
    queries: Pointer,
    points: Pointer,
    pairs: number,
    first: number,
    count: number,
  ): void;
  sortFloats(values: Pointer, buffer: Pointer, n: number): void;
  gatherBytes(to: Pointer, column: Pointer, rows: Pointer, n: number): void;
  multiplySparse(to: Pointer, from: Pointer, starts: Pointer, columns: Pointer, weights: Pointer, n: number): void;
  quantizeToBytes(bytes: Pointer, values: Pointer, n: number): void;
  growTree(
    splits: Pointer,
    gains: Pointer,
    bins: Pointer,
    stride: number,
    rows: Pointer,
    positiveCount: number,
    n: number,
    featureTable: Pointer,
    featureTableSize: number,
    featureTrials: number,
    thresholdTrials: number,
    leafSize: number,
    buffer: Pointer,
    ranges: Pointer,
    maxSplits: number,
    seed: number,
  ): number;
  findLeaves(leaves: Pointer, bins: Pointer, n: number, splits: Pointer, count: number): void;
  sumByLeaf(sums: Pointer, leaves: Pointer, weights: Pointer, n: number): void;
  addLeafValues(sums: Pointer, leaves: Pointer, values: Pointer, n: number): void;
  sortIntoLeaves(
    to: Pointer,
    rows: Pointer,
    n: number,
    bins: Pointer,
    stride: number,
    splits: Pointer,
    count: number,
  ): void;
  sumRanges(sums: Pointer, ranges: Pointer, leaves: number, weights: Pointer): void;
  addToRanges(sums: Pointer, ranges: Pointer, leaves: number, values: Pointer): void;
  sumPairs(sums: Pointer, leaves: Pointer, pairs: Pointer, n: number): void;
  computeGradientPairs(
    pairs: Pointer,
    sums: Pointer,
    targets: Pointer,
    weights: Pointer,
    n: number,
    logistic: boolean,
  ): void;
  splitLeaves(leaves: Pointer, column: Pointer, threshold: number, n: number): void;
  findBestThreshold(
    threshold: Pointer,
    column: Pointer,
    leaves: Pointer,
    pairs: Pointer,
    n: number,
    count: number,
    shift: number,
  ): number;
  addBoosted(to: Pointer, bins: Pointer, n: number, trees: Pointer, count: number, unit: number, sums: Pointer): void;
  tokenize(
    tokens: Pointer,
    ends: Pointer,
    text: Pointer,
    n: number,
    kinds: Pointer,
    seen: Pointer,
    rules: number,
  ): void;
  assignTokenIds(tokens: Pointer, n: number, index: Pointer, mask: number, vocabulary: Pointer): number;
  sumWeights(
    sums: Pointer,
    tokens: Pointer,
    ends: Pointer,
    count: number,
    index: Pointer,
    mask: number,
    weights: Pointer,
    classes: number,
  ): void;
  runCoordinateDescent(...args: [...model: SparseModel, order: Pointer, n: number]): void;
  scoreLeaveOneOut(
    ...args: [scores: Pointer, ...model: SparseModel, rows: number, curvatures: Pointer, totals: Pointer]
  ): void;
  multiplyRuns(scores: Pointer, weights: Pointer, entries: Pointer, starts: Pointer, count: number): void;
  accumulateRows(
    weights: Pointer,
    coefficients: Pointer,
    entries: Pointer,
    starts: Pointer,
    parts: number,
    rows: number,
  ): void;
}

export type SparseModel = [
  weights: Pointer,
  duals: Pointer,
  costs: Pointer,
  entries: Pointer,
  starts: Pointer,
  parts: number,
];

/** The maximum number of rows in a tile, which fits the CPU cache. */
export const TILE_ROWS = 512;

const PAGE_BYTES = 65_536;

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}

/** An instance of the learning kernels, with a stack of allocations in its memory. */
export class Kernel {
  readonly call = loadKernel<KernelExports>('learn');
  /** Views of the whole memory. Any allocation may replace them. */
  f32 = new Float32Array(0);
  i32 = new Int32Array(0);
  u8 = new Uint8Array(0);
  #top = PAGE_BYTES;

  /** Allocates `count` zeroed 32-bit values. */
  allocate(count: number): Pointer {
    const start = this.#top;
    this.#top += roundUp(count * 4, 64);
    if (this.#top > this.f32.byteLength) {
      const { memory } = this.call;
      memory.grow(Math.ceil((this.#top * 1.25 - memory.buffer.byteLength) / PAGE_BYTES));
      this.f32 = new Float32Array(memory.buffer);
      this.i32 = new Int32Array(memory.buffer);
      this.u8 = new Uint8Array(memory.buffer);
    }
    this.i32.fill(0, start / 4, this.#top / 4);
    return start;
  }

  /** Allocates a copy of `values`. */
  store(values: Float32Array | Int32Array | Uint8Array): Pointer {
    const pointer = this.allocate(values.byteLength / 4);
    if (values instanceof Uint8Array) this.u8.set(values, pointer);
    else (values instanceof Float32Array ? this.f32 : this.i32).set(values, pointer / 4);
    return pointer;
  }

  /** A view that is valid until the next allocation. */
  viewFloats(pointer: Pointer, count: number): Float32Array {
    return this.f32.subarray(pointer / 4, pointer / 4 + count);
  }

  /** For `using`: disposal frees everything that was allocated after this call. */
  openScope(): Disposable {
    const top = this.#top;
    return {
      [Symbol.dispose]: () => {
        this.#top = top;
      },
    };
  }
}

let scratch: Kernel | undefined;

/** For `using`: this thread's kernel for temporary allocations, which disposal frees. */
export function borrowKernel(): { kernel: Kernel } & Disposable {
  scratch ??= new Kernel();
  return { kernel: scratch, ...scratch.openScope() };
}
