/** Arrow IPC files, a record batch at a time. */
import { open } from "node:fs/promises";
import * as arrow from "apache-arrow";
import { checkFraming } from "./arrow-framing.ts";
import { checkFormat, damaged, Draft, FORMAT } from "./files.ts";

export type Numbers = Float32Array | Float64Array | Uint32Array;

/** Collects what the writer emits, where the library's own streams would buffer the whole file. */
class Pieces extends arrow.AsyncByteQueue {
  readonly pieces: Uint8Array[] = [];

  override write(piece: Uint8Array): void {
    this.pieces.push(piece);
  }
}

export const column = (values: Numbers): arrow.Data => arrow.makeVector(values).data[0];

/** A column whose every row holds `size` numbers. */
export function listColumn(values: Numbers, size: number, length = values.length / size): arrow.Data {
  const child = column(values);
  return arrow.makeData({
    type: new arrow.FixedSizeList(size, new arrow.Field("item", child.type)),
    length,
    child,
  });
}

export class ArrowDraft extends Draft {
  readonly #sink = new Pieces();
  readonly #writer = new arrow.RecordBatchFileWriter();
  readonly #metadata: Map<string, string>;
  #schema?: arrow.Schema;

  constructor(path: string, metadata: Record<string, string>) {
    super(path);
    this.#metadata = new Map(Object.entries({ "tksvm.format": String(FORMAT), ...metadata }));
  }

  async write(columns: Record<string, arrow.Data>): Promise<void> {
    const { schema, data } = new arrow.RecordBatch(columns);
    if (!this.#schema)
      this.#writer.reset(this.#sink, (this.#schema = new arrow.Schema(schema.fields, this.#metadata)));
    this.#writer.write(new arrow.RecordBatch(this.#schema, data));
    await this.#flush();
  }

  override async commit(): Promise<void> {
    this.#writer.finish();
    await this.#flush();
    await super.commit();
  }

  /** Small pieces are joined to save system calls; large ones are not copied. */
  async #flush(): Promise<void> {
    const small: Uint8Array[] = [];
    for (const piece of this.#sink.pieces.splice(0)) {
      if (piece.length < 2 ** 16) small.push(piece);
      else for (const bytes of [Buffer.concat(small.splice(0)), piece]) await this.append(bytes);
    }
    await this.append(Buffer.concat(small));
  }
}

/** Reads a file of a run folder. `decode` throws if a batch is not as it was written. */
export async function* readArrow<T>(
  path: string,
  decode: (batch: arrow.RecordBatch) => T,
): AsyncGenerator<T> {
  const handle = await open(path);
  try {
    await checkFraming(handle);
    const reader = await (await arrow.RecordBatchReader.from(handle)).open();
    if (!reader.isFile() || reader.numRecordBatches === 0) throw new Error("no record batches");
    checkFormat(path, reader.schema.metadata.get("tksvm.format"));
    for await (const batch of reader) yield decode(batch);
  } catch (error) {
    throw damaged(path, error);
  } finally {
    await handle.close();
  }
}

/** The numbers of a column made by `listColumn`, without a copy. */
export function listValues({ data: [data] }: arrow.Vector): Numbers {
  return data.children[0].values.subarray(0, data.length * data.stride);
}
