// Float64 vectors. They have their own loops, so that those of vectors.ts stay monomorphic.

export function computeDotProduct(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

function addScaled(target: Float64Array, source: Float64Array, factor: number): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
}

export function combineLinearly(vectors: Float64Array[], coefficients: Float64Array): Float64Array {
  const sum = new Float64Array(vectors[0].length);
  for (let i = 0; i < coefficients.length; i++) addScaled(sum, vectors[i], coefficients[i]);
  return sum;
}

/** Gram-Schmidt orthonormalization. A linearly dependent vector becomes zero. */
export function orthonormalize(vectors: Float64Array[]): Float64Array[] {
  const basis: Float64Array[] = [];
  for (const vector of vectors) {
    const residual = vector.slice();
    for (const direction of basis) addScaled(residual, direction, -computeDotProduct(residual, direction));
    const length = Math.sqrt(computeDotProduct(residual, residual));
    const unit = new Float64Array(residual.length);
    if (length > 1e-7) addScaled(unit, residual, 1 / length);
    basis.push(unit);
  }
  return basis;
}
