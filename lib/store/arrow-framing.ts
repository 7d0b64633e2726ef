/**
 * Arrow's reader trusts a file's metadata. A damaged length keeps it looping for good, and a stream
 * that was cut between two batches passes for whole. This check comes first, and throws on both.
 */
import type { FileHandle } from "node:fs/promises";
import { createContext, Script } from "node:vm";
import { Message, type Schema } from "apache-arrow";
import { Footer } from "apache-arrow/ipc/metadata/file";

const [sandbox, call] = [createContext({}), new Script("work()")];

/** Sound metadata decodes in milliseconds, and only `vm` can interrupt a loop. Each 10 kB of input adds one. */
export function interruptibly<T>(work: () => T, bytes = 0): T {
  sandbox.work = work;
  return call.runInContext(sandbox, { timeout: 3000 + Math.ceil(bytes / 10_000) });
}

export async function checkFraming(handle: FileHandle): Promise<void> {
  const { size } = await handle.stat();
  async function bytesAt(position: number, length: number): Promise<Buffer> {
    if (!(position >= 0 && length >= 0 && position + length <= size))
      throw new Error("the metadata runs past the end");
    return (await handle.read(Buffer.alloc(length), 0, length, position)).buffer;
  }
  /** Where the message at `position` ends, or nothing if it is the end marker. */
  async function endOf(position: number, isListed = false): Promise<number | undefined> {
    const prefix = await bytesAt(position, 8);
    if (prefix.readInt32LE(0) !== -1) throw new Error("a message lacks its marker");
    const length = prefix.readInt32LE(4);
    if (length === 0) return undefined;
    const message = Message.decode(await bytesAt(position + 8, length));
    if (isListed && !message.isRecordBatch()) throw new Error("the footer lists something that is no batch");
    const header = interruptibly(() => message.header()) as Schema | { nodes?: { length: number }[] };
    const lengths = "nodes" in header ? header.nodes!.map((node) => node.length) : [];
    if (![message.bodyLength, ...lengths].every((count) => count >= 0 && count < 2 ** 32))
      throw new Error("a length is out of range");
    const end = position + 8 + length + message.bodyLength;
    if (end > size) throw new Error("a batch runs past the end");
    return end;
  }

  if ((await bytesAt(0, 6)).toString() !== "ARROW1") {
    for (let position: number | undefined = 0; position !== undefined;) position = await endOf(position);
    return;
  }
  const length = (await bytesAt(size - 10, 4)).readInt32LE();
  const bytes = await bytesAt(size - 10 - length, length);
  const footer = interruptibly(() => Footer.decode(bytes));
  if (24 * (footer.numDictionaries + footer.numRecordBatches) > length || footer.numDictionaries < 0)
    throw new Error("the footer is too short for its lists");
  for (const { offset } of footer.dictionaryBatches()) await endOf(offset);
  for (const { offset } of footer.recordBatches())
    if (!(await endOf(offset, true))) throw new Error("the footer lists the end marker");
}
