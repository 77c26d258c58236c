import type { Curve } from '../math/curve.ts';
import { poolAdjacentViolators } from '../math/isotonic.ts';

export type WeightedPoint = { x: number; y: number; weight: number };

/** Weighted isotonic regression. The curve joins the centroids of the blocks. */
export function fitIsotonicCurve(points: WeightedPoint[]): Curve {
  // Equal values of `x` come in descending order of `y`, so that they form one block.
  const sorted = points.toSorted((a, b) => a.x - b.x || b.y - a.y);
  const blocks = poolAdjacentViolators(
    sorted.map(({ y }) => y),
    sorted.map(({ weight }) => weight),
  );
  const centroids = blocks.map(({ start, end, weight }) =>
    sorted.slice(start, end).reduce((sum, point) => sum + (point.weight / weight) * point.x, 0),
  );
  return { x: centroids, y: blocks.map(({ value }) => value) };
}
