// Linear models over tokens. `index` is a hash table of `mask + 1` slots, each a token and its 1-based id.

function findSlot(index: usize, mask: u32, token: u32): usize {
  let slotIndex = (token >> 1) & mask;
  while (load<u32>(index + (slotIndex << 3), 4) !== 0 && load<u32>(index + (slotIndex << 3)) !== token)
    slotIndex = (slotIndex + 1) & mask;
  return index + (slotIndex << 3);
}

/**
 * Replaces tokens[n] by 0-based ids, in order of first appearance, and writes the distinct tokens to `vocabulary`.
 * Returns their count, or -1 if the load factor of `index` would exceed 0.5.
 */
export function assignTokenIds(tokens: usize, n: u32, index: usize, mask: u32, vocabulary: usize): i32 {
  let count: u32 = 0;
  for (let pointer = tokens; pointer < tokens + (n << 2); pointer += 4) {
    const token = load<u32>(pointer);
    const slot = findSlot(index, mask, token);
    if (load<u32>(slot, 4) === 0) {
      if (count > mask >> 1) return -1;
      store<u32>(vocabulary + (count++ << 2), token);
      store<u32>(slot, token);
      store<u32>(slot, count, 4);
    }
    store<u32>(pointer, load<u32>(slot, 4) - 1);
  }
  return count;
}

/**
 * For each of `count` runs of tokens, writes to zeroed sums[count x 1 + classes] how many of them the index has, and
 * then the sums of their weights[tokens x classes], over the square root of the run's length.
 */
export function sumWeights(
  sums: usize,
  tokens: usize,
  ends: usize,
  count: u32,
  index: usize,
  mask: u32,
  weights: usize,
  classes: u32,
): void {
  let pointer = tokens;
  for (let run: u32 = 0; run < count; run++, sums += (classes + 1) << 2) {
    const end = tokens + (load<u32>(ends + (run << 2)) << 2);
    const scale = f32(1) / sqrt(f32((end - pointer) >> 2));
    let matchCount = 0;
    for (; pointer < end; pointer += 4) {
      const tokenId = load<u32>(findSlot(index, mask, load<u32>(pointer)), 4);
      if (tokenId === 0) continue;
      matchCount++;
      const weightRow = weights + (((tokenId - 1) * classes) << 2);
      for (let k: u32 = 0; k < classes << 2; k += 4) {
        store<f32>(sums + k, load<f32>(sums + k, 4) + scale * load<f32>(weightRow + k), 4);
      }
    }
    store<f32>(sums, f32(matchCount));
  }
}

// The rest trains eight support vector machines at once, one in each lane, by dual coordinate descent on the squared
// hinge loss (Hsieh and others, 2008). `entries` holds pairs of a token's number and its value. Row r has `parts` runs
// of them, from starts[r * parts]. Its costs[rows x 8] are negative for a negative example, and 0 to hold it out.

function getRunStart(entries: usize, starts: usize, run: u32): usize {
  return entries + (load<u32>(starts + (run << 2)) << 3);
}

/** One pass over the rows in order[n]. It updates weights[tokens x 8] and the signed duals[rows x 8]. */
export function runCoordinateDescent(
  weights: usize,
  duals: usize,
  costs: usize,
  entries: usize,
  starts: usize,
  parts: u32,
  order: usize,
  n: u32,
): void {
  for (let i: u32 = 0; i < n; i++) {
    const row = load<u32>(order + (i << 2));
    const first = getRunStart(entries, starts, row * parts);
    const end = getRunStart(entries, starts, (row + 1) * parts);
    let low = f32x4.splat(0);
    let high = low;
    let square = low;
    for (let pointer = first; pointer < end; pointer += 8) {
      const weightRow = weights + (load<u32>(pointer) << 5);
      const value = v128.load32_splat(pointer, 4);
      low = f32x4.add(low, f32x4.mul(value, v128.load(weightRow)));
      high = f32x4.add(high, f32x4.mul(value, v128.load(weightRow, 16)));
      square = f32x4.add(square, f32x4.mul(value, value));
    }
    low = updateDual(duals + (row << 5), v128.load(costs + (row << 5)), low, square);
    high = updateDual(duals + (row << 5) + 16, v128.load(costs + (row << 5), 16), high, square);
    if (!v128.any_true(v128.or(low, high))) continue;
    for (let pointer = first; pointer < end; pointer += 8)
      addToWeightRow(weights + (load<u32>(pointer) << 5), v128.load32_splat(pointer, 4), low, high);
  }
}

/** Sets four dual variables to their coordinate-wise optimum, and returns the change. */
function updateDual(dual: usize, cost: v128, score: v128, square: v128): v128 {
  const absoluteCost = f32x4.abs(cost);
  const previous = v128.load(dual);
  const gradient = f32x4.sub(f32x4.sub(cost, f32x4.mul(absoluteCost, score)), previous);
  const unconstrained = f32x4.add(
    previous,
    f32x4.div(gradient, f32x4.add(f32x4.mul(absoluteCost, square), f32x4.splat(1))),
  );
  const updated = v128.and(unconstrained, f32x4.gt(f32x4.mul(unconstrained, cost), f32x4.splat(0)));
  v128.store(dual, updated);
  return f32x4.sub(updated, previous);
}

function addToWeightRow(weightRow: usize, factor: v128, low: v128, high: v128): void {
  v128.store(weightRow, f32x4.add(v128.load(weightRow), f32x4.mul(factor, low)));
  v128.store(weightRow, f32x4.add(v128.load(weightRow, 16), f32x4.mul(factor, high)), 16);
}

/** Returns a row's curvature in the loss: its absolute cost if it lies within the margin, and otherwise 0. */
function getCurvature(duals: usize, costs: usize, offset: usize): v128 {
  return v128.and(f32x4.abs(v128.load(costs + offset)), f32x4.ne(v128.load(duals + offset), f32x4.splat(0)));
}

/** Adds each row, times its coefficients[rows x 8], to weights[tokens x 8]. */
export function accumulateRows(
  weights: usize,
  coefficients: usize,
  entries: usize,
  starts: usize,
  parts: u32,
  rows: u32,
): void {
  for (let row: u32 = 0; row < rows; row++) {
    const low = v128.load(coefficients + (row << 5));
    const high = v128.load(coefficients + (row << 5), 16);
    if (!v128.any_true(v128.or(low, high))) continue;
    const end = getRunStart(entries, starts, (row + 1) * parts);
    for (let pointer = getRunStart(entries, starts, row * parts); pointer < end; pointer += 8)
      addToWeightRow(weights + (load<u32>(pointer) << 5), v128.load32_splat(pointer, 4), low, high);
  }
}

/** Writes the product of each of `count` runs with weights[tokens x 8] to scores[count x 8]. */
export function multiplyRuns(scores: usize, weights: usize, entries: usize, starts: usize, count: u32): void {
  memory.fill(scores, 0, count << 5);
  for (let run: u32 = 0; run < count; run++) {
    const end = getRunStart(entries, starts, run + 1);
    for (let pointer = getRunStart(entries, starts, run); pointer < end; pointer += 8) {
      const weightRow = weights + (load<u32>(pointer) << 5);
      addToWeightRow(
        scores + (run << 5),
        v128.load32_splat(pointer, 4),
        v128.load(weightRow),
        v128.load(weightRow, 16),
      );
    }
  }
}

/** Sets totals[tokens] to the row's value of each of its tokens, which may occur in several runs. */
function sumRowValues(totals: usize, first: usize, end: usize): void {
  for (let pointer = first; pointer < end; pointer += 8) store<f32>(totals + (load<u32>(pointer) << 2), 0);
  for (let pointer = first; pointer < end; pointer += 8) {
    const total = totals + (load<u32>(pointer) << 2);
    store<f32>(total, load<f32>(total) + load<f32>(pointer, 4));
  }
}

/**
 * Writes each run's approximate leave-one-out score to scores[rows x parts x 8]. Takes one Newton step for each weight,
 * which is exact for tokens that never share a row, and where all `costs` are 0. curvatures[tokens x 8] is zeroed
 * scratch space, and totals[tokens] is scratch space.
 */
export function scoreLeaveOneOut(
  scores: usize,
  weights: usize,
  duals: usize,
  costs: usize,
  entries: usize,
  starts: usize,
  parts: u32,
  rows: u32,
  curvatures: usize,
  totals: usize,
): void {
  for (let row: u32 = 0; row < rows; row++) {
    const low = getCurvature(duals, costs, row << 5);
    const high = getCurvature(duals, costs, (row << 5) + 16);
    if (!v128.any_true(v128.or(low, high))) continue;
    const first = getRunStart(entries, starts, row * parts);
    const end = getRunStart(entries, starts, (row + 1) * parts);
    sumRowValues(totals, first, end);
    for (let pointer = first; pointer < end; pointer += 8) {
      const square = f32x4.mul(v128.load32_splat(pointer, 4), v128.load32_splat(totals + (load<u32>(pointer) << 2)));
      addToWeightRow(curvatures + (load<u32>(pointer) << 5), square, low, high);
    }
  }
  for (let run: u32 = 0; run < rows * parts; run++) {
    const first = getRunStart(entries, starts, run);
    const end = getRunStart(entries, starts, run + 1);
    if (run % parts === 0) sumRowValues(totals, first, getRunStart(entries, starts, run + parts));
    for (let half: u32 = 0; half < 32; half += 16) {
      const dual = v128.load(duals + ((run / parts) << 5) + half);
      const rowCurvature = getCurvature(duals, costs, ((run / parts) << 5) + half);
      const isInModel = v128.any_true(dual);
      let sum = f32x4.splat(0);
      for (let pointer = first; pointer < end; pointer += 8) {
        const weightRow = (load<u32>(pointer) << 5) + half;
        let weight = v128.load(weights + weightRow);
        if (isInModel) {
          const total = v128.load32_splat(totals + (load<u32>(pointer) << 2));
          const others = f32x4.sub(v128.load(curvatures + weightRow), f32x4.mul(rowCurvature, f32x4.mul(total, total)));
          weight = f32x4.sub(weight, f32x4.div(f32x4.mul(dual, total), f32x4.add(others, f32x4.splat(1))));
        }
        sum = f32x4.add(sum, f32x4.mul(v128.load32_splat(pointer, 4), weight));
      }
      v128.store(scores + (run << 5) + half, sum);
    }
  }
}
