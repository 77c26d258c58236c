import { type CachedValues, openCachedBlock } from '../columns/cached-block.ts';
import type { NumberColumn } from '../columns/column.ts';
import { readColumns } from '../columns/read-columns.ts';
import type { IndexedBlock } from '../columns/read-rows.ts';
import { copyToSharedMemory } from '../math/shared-array.ts';
import { type Context, mapBlocks } from '../pool/map-blocks.ts';
import type { Block, Field } from '../table/source.ts';

const DEFAULT_CAPACITY_BYTES = 256 << 20;

/**
 * Per-row values that later passes would otherwise compute again: decoded numeric columns, then first-stage outputs.
 * They lie in shared memory and are attached to their block, so every task on that block receives them without a copy.
 * A block whose values exceed the capacity is not cached, and is decoded and scored again.
 */
export class BlockCache {
  readonly #blocks: Set<IndexedBlock>;
  #remainingBytes: number;

  constructor(blocks: IndexedBlock[], capacityBytes = DEFAULT_CAPACITY_BYTES) {
    this.#blocks = new Set(blocks);
    this.#remainingBytes = capacityBytes;
  }

  /** Decodes the numeric `fields` of every block, unless they would exceed the capacity even as float32. */
  async addColumns(fields: Field[], context: Context): Promise<void> {
    const names = fields.flatMap(({ name, kind }) => (kind === 'number' || kind === 'time' ? name : []));
    const rowCount = this.#blocks.values().reduce((sum, { length }) => sum + length, 0);
    if (names.length === 0 || !this.hasCapacity(rowCount * names.length)) return;
    const results = mapBlocks(context, 'sampling', [...this.#blocks], ({ block }) =>
      context.pool.run('decodeNumericColumns', { block, names }),
    );
    for await (const [columns, indexed] of results) if (!this.add(indexed, { columns })) break;
  }

  hasCapacity(floatCount: number): boolean {
    return floatCount * Float32Array.BYTES_PER_ELEMENT <= this.#remainingBytes;
  }

  /** Attaches `values` to a block, replacing those under the same key. False if they exceed the capacity, or for a foreign block. */
  add(indexed: IndexedBlock, values: Partial<CachedValues>): boolean {
    if (!this.#blocks.has(indexed)) return false;
    const { block, length } = indexed;
    const cached = { rowCount: length, ...block.cached, ...values };
    const addedBytes = countBytes(cached) - countBytes(block.cached);
    if (addedBytes > this.#remainingBytes) return false;
    this.#remainingBytes -= addedBytes;
    indexed.block = { ...block, cached };
    return true;
  }

  /** Frees the first-stage outputs, which are valid for one model only. */
  evictFirstStage(): void {
    for (const indexed of this.#blocks) if (indexed.block.cached) this.add(indexed, { firstStage: undefined });
  }
}

function countBytes(cached?: CachedValues): number {
  const arrays = [...(cached?.columns?.values() ?? []), ...(cached?.firstStage ?? [])];
  return arrays.reduce((sum, { byteLength }) => sum + byteLength, 0);
}

/** A worker task. It omits a column that has unreadable cells, since the cache does not store their count. */
export async function decodeNumericColumns(task: { block: Block; names: string[] }): Promise<CachedValues['columns']> {
  using reader = await openCachedBlock(task.block);
  const requests = task.names.map((name) => ({ name, as: 'number' as const }));
  const columns = (await readColumns(reader, requests)) as NumberColumn[];
  return new Map(
    columns.flatMap(({ values, unreadable }, index) =>
      unreadable ? [] : [[task.names[index], copyToSharedMemory(values)]],
    ),
  );
}
