import { combineLinearly, computeDotProduct, orthonormalize } from '../math/linear-algebra.ts';
import type { Random } from '../math/random.ts';
import { dot, sumFloats } from '../math/vectors.ts';
import { type Features, getFeatureColumn, visitFeatures } from './features.ts';
import { INPUT_SCALING, PCA } from './hyperparameters.ts';
import { borrowKernel, roundUp, TILE_ROWS } from './kernel.ts';
import { createLinearNetwork, foldInputScaling, loadNetwork, type Network, runForwardPass } from './network.ts';

/** Each feature's mean, standard deviation, and scale factor as a network input. */
export interface Moments {
  center: Float32Array;
  std: Float32Array;
  scale: Float32Array;
}

export function computeMoments(features: Features): Moments {
  const [center, std, scale] = [0, 1, 2].map(() => new Float32Array(features.columnIndices.length));
  for (let feature = 0; feature < center.length; feature++) {
    const column = getFeatureColumn(features, feature);
    const sum = sumFloats(column);
    const squares = dot(column, column);
    center[feature] = sum / column.length;
    std[feature] = Math.sqrt(Math.max(squares / column.length - center[feature] ** 2, 1e-6));
    scale[feature] = sum === squares ? INPUT_SCALING.binaryScale : 1 / Math.max(std[feature], INPUT_SCALING.minStd);
  }
  return { center, std, scale };
}

export interface Components {
  /** Maps the features to their principal components, largest first. */
  projection: Network;
  variances: number[];
}

/** Computes the principal components of the scaled `features` by subspace iteration. */
export function fitPrincipalComponents(features: Features, moments: Moments, random: Random): Components {
  const width = features.columnIndices.length;
  const count = Math.min(width, PCA.maxComponents);
  let basis = orthonormalize(Array.from({ length: count }, () => new Float64Array(width).map(() => random() - 0.5)));
  let images = multiplyByCovariance(features, moments, basis);
  for (let pass = 0; pass < (count < width ? PCA.dataPasses : 0); pass++) {
    basis = orthonormalize(images);
    images = multiplyByCovariance(features, moments, basis);
  }
  // Iterating on the small projected covariance separates the directions within the subspace.
  const projectedCovariance = basis.map((direction) =>
    Float64Array.from(images, (image) => computeDotProduct(direction, image)),
  );
  let rotation = orthonormalize(projectedCovariance);
  for (let pass = 0; pass < PCA.rotationPasses; pass++)
    rotation = orthonormalize(rotation.map((coefficients) => combineLinearly(projectedCovariance, coefficients)));
  const directions = rotation.map((coefficients) => combineLinearly(basis, coefficients));
  const variances = rotation.map((vector) => computeDotProduct(vector, combineLinearly(projectedCovariance, vector)));
  return { projection: createProjection(directions, moments), variances };
}

function createProjection(directions: Float64Array[], { center: centre, scale }: Moments): Network {
  const weights = new Float32Array((centre.length + 1) * directions.length);
  for (const [k, direction] of directions.entries()) {
    for (let input = 0; input < direction.length; input++)
      weights[(input + 1) * directions.length + k] = direction[input];
  }
  return foldInputScaling(createLinearNetwork(weights, directions.length), centre, scale);
}

function multiplyByCovariance(features: Features, moments: Moments, directions: Float64Array[]): Float64Array[] {
  const width = features.columnIndices.length;
  const lanes = roundUp(directions.length, 8);
  using scratch = borrowKernel();
  const { kernel } = scratch;
  const network = loadNetwork(kernel, createProjection(directions, moments), TILE_ROWS);
  const [transposed, tileProduct, sum] = [TILE_ROWS, width + 4, width].map((length) => kernel.allocate(length * lanes));
  visitFeatures(kernel, features, ({ values, stride, count }) => {
    kernel.call.transposeMatrix(transposed, runForwardPass(kernel, network, values, stride), lanes, stride);
    // The projections have a mean of zero, so the features need no centring here.
    kernel.call.multiplyMatrices(tileProduct, values + stride * 4, stride, 1, transposed, width, lanes, count);
    kernel.call.addScaled(sum, tileProduct, 1 / features.rows, width * lanes);
  });
  const product = kernel.viewFloats(sum, width * lanes);
  return directions.map((direction, k) =>
    direction.map((_, input) => product[input * lanes + k] * moments.scale[input]),
  );
}
