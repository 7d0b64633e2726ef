/** Arrays that are made of others. */
import { product } from "../core/numbers.ts";
import {
  gather,
  placesOf,
  type Span,
  type StoredArray,
  storedOrder,
  stridesOf,
  type Values,
} from "./container.ts";

/** Arrays of one shape and order, as the entries of a further dimension: the last, or in Fortran order the slowest. */
export function stacked(parts: StoredArray[]): StoredArray {
  const [first] = parts;
  return {
    ...first,
    shape: [...first.shape, parts.length],
    async open() {
      const readers = await Promise.all(parts.map((part) => part.open()));
      async function read(spans: Span[]): Promise<Values> {
        const own = storedOrder(first, storedOrder(first, spans).slice(0, -1));
        const length = product(own.map(([start, end]) => end - start));
        const block = new Float32Array(parts.length * length);
        for (const [k, reader] of readers.entries()) block.set(await reader.read(own), k * length);
        const places = placesOf([length, parts.length], [1, length]);
        return first.reversed ? block : gather(new Float32Array(block.length), block, places, block.length);
      }
      return { read, close: async () => void (await Promise.all(readers.map((reader) => reader.close()))) };
    },
  };
}

/** A table whose columns are named by several indices, such as s_0_0, s_0_1, …, with a dimension for each. */
export function byIndices(table: StoredArray, names: string[]): StoredArray {
  const indices = names.map((name) => name.match(/\d+/g)?.map(Number) ?? []);
  const shape = indices.at(-1)!.map((last, k) => last - indices[0][k] + 1);
  const strides = stridesOf(shape);
  const placeOf = (own: number[]): number =>
    own.reduce((place, index, k) => place + (index - indices[0][k]) * strides[k], 0);
  if (shape.length < 2 || product(shape) !== names.length || indices.some((own, k) => placeOf(own) !== k))
    return table;
  return {
    ...table,
    shape: [table.shape[0], ...shape],
    async open() {
      const { read, close } = await table.open();
      return { read: ([rows]) => read([rows, [0, names.length]]), close };
    },
  };
}
