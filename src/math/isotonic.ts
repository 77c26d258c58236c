/** The weighted mean `value` of the inputs from index `start` to just before `end`. */
export interface IsotonicBlock {
  start: number;
  end: number;
  value: number;
  weight: number;
}

/** Weighted isotonic regression of `values`. The blocks' values are strictly ascending. `weights` must be positive. */
export function poolAdjacentViolators(values: ArrayLike<number>, weights: ArrayLike<number>): IsotonicBlock[] {
  const blocks: IsotonicBlock[] = [];
  for (let i = 0; i < values.length; i++) {
    let block = { start: i, end: i + 1, value: values[i], weight: weights[i] };
    for (let last = blocks.at(-1); last && last.value >= block.value; last = blocks.at(-1)) {
      const weight = last.weight + block.weight;
      const value = last.value + (block.weight / weight) * (block.value - last.value);
      block = { start: last.start, end: block.end, value, weight };
      blocks.pop();
    }
    blocks.push(block);
  }
  return blocks;
}

/** The non-decreasing sequence nearest to `values`, in weighted least squares. `weights` may be 0. */
export function fitIsotonicValues(values: Float64Array, weights: Float64Array): Float64Array {
  const fitted = new Float64Array(values.length);
  const positiveWeights = weights.map((weight) => weight + 1e-9);
  for (const { start, end, value } of poolAdjacentViolators(values, positiveWeights)) fitted.fill(value, start, end);
  return fitted;
}
