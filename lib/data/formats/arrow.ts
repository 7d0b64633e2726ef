/** Arrow IPC files and streams, which Feather version 2 is, and Parquet. */
import { addon, type Native } from "../../core/addon.ts";
import { product, range } from "../../core/numbers.ts";
import type { Numbers } from "../../store/arrow.ts";
import { checkedSpins } from "../../store/samples.ts";
import {
  type Container,
  gather,
  placesOf,
  type StoredArray,
  stridesOf,
  unreadable,
  type Values,
} from "../container.ts";
import { spelledOut } from "../names.ts";
import { numbered, spares, streamed } from "../pieces.ts";

/** A `fixed_shape_tensor` stores the dimensions of `shape`, and shows dimension `permutation[k]` as its k-th. */
function tensorOf({ metadata }: Native.ColumnInfo): { shape: number[]; places?: Uint32Array } | undefined {
  if (metadata["ARROW:extension:name"] !== "arrow.fixed_shape_tensor") return undefined;
  const stored: { shape: number[]; permutation?: number[] } = JSON.parse(
    metadata["ARROW:extension:metadata"],
  );
  if (!stored.permutation) return stored;
  const [shape, strides] = [stored.shape, stridesOf(stored.shape)].map((list) =>
    stored.permutation!.map((k) => list[k]),
  );
  return { shape, places: placesOf(shape, strides) };
}

export async function openArrow(path: string, format: string): Promise<Container[]> {
  const file = await addon.openColumns(path);
  if (file.rows === 0) throw unreadable(path, "the table has no rows. Write it again.");
  const [fields, isOurs] = [file.columns(), "tksvm.space" in file.metadata()];

  function arrayOf(
    columns: number[],
    shape: number[],
    pick: (values: Numbers, checksums?: Numbers) => Values = (values) => values,
  ): StoredArray {
    const [{ name, type, shape: own }, width] = [fields[columns[0]], product(shape)];
    const where = columns.length > 1 && !own.length ? path : `${path}, column ${name}`;
    async function* blocks(row: number, wanted: number): AsyncGenerator<Values> {
      const [most, spare] = [Math.min(file.rows, Math.ceil(wanted / width)), spares(2)];
      const cursor = file.cursor(columns, row, most, own.length === 0);
      const next = (): ReturnType<Native.Cursor["next"]> =>
        cursor.next(
          type === "float32" && own.length > 0 ? new Float32Array(spare(4 * most * width)) : undefined,
        );
      try {
        for (let piece; (piece = await next());) {
          if (piece.fault) throw unreadable(where, piece.fault);
          const [{ shape: found, values }, checksums] = piece.columns;
          if (product(found) !== width)
            throw unreadable(where, "the lists differ in length. All must be equally long.");
          yield pick(values.subarray(0, piece.rows * width), checksums?.values);
        }
      } finally {
        cursor.close();
      }
    }
    return streamed(
      where,
      { shape: [file.rows, ...shape], type: type!, tabular: true, seekable: true },
      (index, wanted) => {
        const row = Math.floor(index / width);
        return numbered(blocks(row, wanted), row * width);
      },
    );
  }

  /** Nothing if the lists of its first rows differ in length. */
  async function listOf(column: number): Promise<StoredArray | undefined> {
    const tensor = tensorOf(fields[column]);
    let shape = tensor?.shape ?? fields[column].shape;
    if (shape.some((size) => !size)) {
      const cursor = file.cursor([column], 0, 16, false);
      shape = (await cursor.next().finally(() => cursor.close()))?.columns[0]?.shape ?? [0];
    }
    if (shape.includes(0)) return undefined;
    const checksums = isOurs ? [fields.findIndex(({ name }) => name === "crc32")] : [];
    return arrayOf([column, ...checksums], shape as number[], (values, stored) => {
      if (stored) return checkedSpins(values, stored);
      const places = tensor?.places;
      return places ? gather(new Float64Array(values.length), values, places, places.length) : values;
    });
  }

  const numeric = range(fields.length).filter((k) => fields[k].type && !fields[k].name.startsWith("__index"));
  const scalars = numeric.filter(
    (k) => fields[k].shape.length === 0 && !(isOurs && fields[k].name === "crc32"),
  );
  const table = {
    columns: scalars.map((k) => spelledOut(fields[k].name)),
    select: (chosen: number[]): StoredArray =>
      arrayOf(
        chosen.map((k) => scalars[k]),
        [chosen.length],
      ),
  };
  const arrays = new Map<string, StoredArray>();
  for (const column of numeric.filter((k) => fields[k].shape.length > 0)) {
    const array = await listOf(column);
    if (array) arrays.set(fields[column].name, array);
  }
  const known = isOurs ? { spins: "spins", parameters: table.columns, certain: "order" as const } : undefined;
  return [{ format: isOurs ? "tksvm samples" : format, arrays, table, known }];
}
