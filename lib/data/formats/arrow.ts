/** Arrow IPC files and streams, which Feather version 2 is. */
import { open } from "node:fs/promises";
import * as arrow from "apache-arrow";
import { decompress as unzstd } from "fzstd";
import lz4 from "lz4js";
import { product, range, sum } from "../../core/numbers.ts";
import { checkFraming, interruptibly } from "../../store/arrow-framing.ts";
import { checkedSpins } from "../../store/samples.ts";
import {
  columnArrays,
  type Container,
  numbered,
  type StoredArray,
  streamReader,
  unreadable,
  type Values,
} from "../container.ts";
import { decode } from "./binary.ts";

arrow.compressionRegistry.set(arrow.CompressionType.LZ4_FRAME, {
  decode: (bytes) => interruptibly(() => new Uint8Array(lz4.decompress(bytes)), bytes.length),
});
arrow.compressionRegistry.set(arrow.CompressionType.ZSTD, {
  decode: (bytes) => interruptibly(() => unzstd(bytes).slice(), bytes.length),
});

async function* batchesOf(path: string): AsyncGenerator<arrow.RecordBatch> {
  const handle = await open(path);
  try {
    for await (const batch of await arrow.RecordBatchReader.from(handle)) if (batch.numRows > 0) yield batch;
  } finally {
    await handle.close();
  }
}

const { isFloat, isInt, isBool, isList, isLargeList, isFixedSizeList } = arrow.DataType;
const isNumber = (type: arrow.DataType): boolean => isFloat(type) || isInt(type) || isBool(type);
const isNested = (type: arrow.DataType): boolean =>
  isList(type) || isLargeList(type) || isFixedSizeList(type);
const leafOf = (type: arrow.DataType): arrow.DataType =>
  isNested(type) ? leafOf(type.children[0].type) : type;

/** The numbers of a column of equally long lists, and the shape of one row. */
function flatten(where: string, data: arrow.Data): { shape: number[]; values: Values } {
  const { type, length } = data;
  if (data.nullCount > 0) throw unreadable(where, "a value is missing. Remove the rows with nulls.");
  if (isBool(type)) return { shape: [], values: Uint8Array.from(arrow.makeVector(data), Number) };
  if (isNumber(type)) {
    const { buffer, byteOffset, BYTES_PER_ELEMENT: size } = data.values;
    const kind = isFloat(type) ? "f" : (type as arrow.Int).isSigned ? "i" : "u";
    return {
      shape: [],
      values: decode(Buffer.from(buffer, byteOffset, length * size), { kind, size, bigEndian: false }),
    };
  }
  const offset = (row: number): number =>
    isFixedSizeList(type) ? row * type.listSize : Number(data.valueOffsets[row]);
  const size = offset(1) - offset(0);
  const odd = isFixedSizeList(type)
    ? -1
    : data.valueOffsets.findIndex(
        (_: unknown, row: number) => row < length && offset(row + 1) - offset(row) !== size,
      );
  if (odd >= 0)
    throw unreadable(
      where,
      `list ${odd} has ${offset(odd + 1) - offset(odd)} entries, and the first has ${size}. All must be equally long.`,
    );
  const inner = flatten(where, data.children[0].slice(offset(0), size * length));
  return { shape: [size, ...inner.shape], values: inner.values };
}

export async function openArrow(path: string): Promise<Container[]> {
  const handle = await open(path);
  await checkFraming(handle).finally(() => handle.close());
  const counts: number[] = [];
  let first: arrow.RecordBatch | undefined;
  for await (const batch of batchesOf(path)) {
    first ??= batch;
    counts.push(batch.numRows);
  }
  if (!first) throw unreadable(path, "the table has no rows. Write it again.");
  const [{ fields, metadata }, rows] = [first.schema, sum(counts)];
  const isOurs = metadata.has("tksvm.space");
  const read = (batch: arrow.RecordBatch, column: number): ReturnType<typeof flatten> =>
    flatten(`${path}, column ${fields[column].name}`, batch.data.children[column]);
  const typeOf = (column: number): string => String(leafOf(fields[column].type)).toLowerCase();

  function stream(shape: number[], type: string, pick: (batch: arrow.RecordBatch) => Values): StoredArray {
    async function* blocks(): AsyncGenerator<Values> {
      for await (const batch of batchesOf(path)) {
        const values = pick(batch);
        if (values.length !== batch.numRows * product(shape))
          throw unreadable(path, "the lists of a column differ in length. All must be equally long.");
        yield values;
      }
    }
    return {
      shape: [rows, ...shape],
      type,
      tabular: true,
      open: async () => streamReader(path, [rows, ...shape], false, () => numbered(blocks())),
    };
  }

  const scalars = range(fields.length).filter(
    (k) =>
      isNumber(fields[k].type) &&
      !(isOurs && fields[k].name === "crc32") &&
      !fields[k].name.startsWith("__index"),
  );
  const table = {
    columns: scalars.map((k) => fields[k].name),
    select: (chosen: number[]): StoredArray =>
      stream([chosen.length], typeOf(scalars[chosen[0]]), (batch) => {
        const columns = chosen.map((k) => read(batch, scalars[k]).values);
        return new Float64Array(batch.numRows * columns.length).map(
          (_, k) => columns[k % columns.length][Math.floor(k / columns.length)],
        );
      }),
  };
  const lists = range(fields.length)
    .filter((k) => isNested(fields[k].type) && isNumber(leafOf(fields[k].type)))
    .map((k): [string, StoredArray] => [
      fields[k].name,
      stream(read(first, k).shape, typeOf(k), (batch) =>
        isOurs ? checkedSpins(batch) : read(batch, k).values,
      ),
    ]);
  const known = isOurs
    ? { spins: "spins", parameters: table.columns, isCanonical: true }
    : lists.length === 1
      ? { spins: lists[0][0] }
      : undefined;
  return [
    {
      format: isOurs ? "tksvm samples" : "Arrow",
      arrays: new Map([...lists, ...columnArrays(table)]),
      table,
      known,
    },
  ];
}
