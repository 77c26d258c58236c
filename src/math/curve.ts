/** A non-decreasing piecewise-linear function through the points (x[i], y[i]), constant beyond its ends. */
export interface Curve {
  x: number[];
  y: number[];
}

/** Binary search for the first index below `length` at which `isBefore` is false, or `length` if there is none. */
export function findPartitionPoint(length: number, isBefore: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The number of entries of `sorted` that are below `value`. */
export function bisectLeft(sorted: ArrayLike<number>, value: number): number {
  return findPartitionPoint(sorted.length, (index) => sorted[index] < value);
}

/** The number of entries of `sorted` that are below or equal to `value`. */
export function bisectRight(sorted: ArrayLike<number>, value: number): number {
  return bisectLeft(sorted, value + Math.max(Math.abs(value) * Number.EPSILON, Number.MIN_VALUE));
}

export function interpolate({ x, y }: Curve, value: number): number {
  const next = bisectLeft(x, value);
  if (next === 0) return y[0];
  if (next === x.length) return y[next - 1];
  return y[next - 1] + ((y[next] - y[next - 1]) * (value - x[next - 1])) / (x[next] - x[next - 1]);
}

/** Douglas-Peucker simplification: adds knots until the error is within `tolerance` or there are `maxPoints`. */
export function simplifyCurve({ x, y }: Curve, tolerance: number, maxPoints: number): Curve {
  const knots = x.length > 1 ? [0, x.length - 1] : [0];
  while (knots.length < maxPoints) {
    let worst = { error: tolerance, point: -1, segment: -1 };
    for (let segment = 1; segment < knots.length; segment++) {
      const from = knots[segment - 1];
      const slope = (y[knots[segment]] - y[from]) / (x[knots[segment]] - x[from]);
      for (let point = from + 1; point < knots[segment]; point++) {
        const error = Math.abs(y[from] + slope * (x[point] - x[from]) - y[point]);
        if (error > worst.error) worst = { error, point, segment };
      }
    }
    if (worst.point < 0) break;
    knots.splice(worst.segment, 0, worst.point);
  }
  return { x: knots.map((point) => x[point]), y: knots.map((point) => y[point]) };
}
