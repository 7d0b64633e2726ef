import { open } from "node:fs/promises";
import { type Container, unreadable } from "./container.ts";

/** Each format by how its files begin. A reader is loaded only when its format turns up. */
const FORMATS: [name: string, begins: RegExp, open: (path: string) => Promise<Container[]>][] = [
  ["NumPy", /^\x93NUMPY/, async (path) => (await import("./formats/numpy.ts")).openNpy(path)],
  ["zip", /^PK/, async (path) => (await import("./formats/numpy.ts")).openNpz(path)],
  // MATLAB and JLD2 put a block of 512 bytes first.
  ["HDF5", /^(?:.{512})?\x89HDF/s, async (path) => (await import("./formats/hdf5.ts")).openHdf5(path)],
  ["Arrow", /^(?:ARROW1|\xff{4})/, async (path) => (await import("./formats/arrow.ts")).openArrow(path)],
  ["OVF", /^(?:\xef\xbb\xbf)?#\s*OOMMF/i, async (path) => (await import("./formats/ovf.ts")).openOvf(path)],
  ["text", /^/, async (path) => (await import("./formats/text.ts")).openText(path)],
];

const UNSUPPORTED: [begins: string, advice: string][] = [
  ["\x1f\x8b", "gzip compression is not supported. Unpack it with gunzip first."],
  ["\x28\xb5\x2f\xfd", "zstd compression is not supported. Unpack it with unzstd first."],
  ["\xfd7zXZ", "xz compression is not supported. Unpack it with unxz first."],
  ["BZh", "bzip2 compression is not supported. Unpack it with bunzip2 first."],
  ["PAR1", "Parquet is not supported. Convert it with pyarrow.feather.write_feather."],
  ["FEA1", "Feather version 1 is not supported. Write it with version=2."],
];

/** The contents of a file. Most hold one container; a clone file holds one for each clone. */
export async function openData(path: string): Promise<Container[]> {
  let format = "data";
  try {
    const handle = await open(path);
    const { buffer, bytesRead } = await handle
      .read(Buffer.alloc(1024), 0, 1024, 0)
      .finally(() => handle.close());
    const head = buffer.toString("latin1", 0, bytesRead);
    const advice =
      head === ""
        ? "the file is empty. Write it again, or leave it out."
        : UNSUPPORTED.find(([begins]) => head.startsWith(begins))?.[1];
    if (advice) throw unreadable(path, advice);
    const [name, , read] = FORMATS.find(([, begins]) => begins.test(head))!;
    format = name;
    return await read(path);
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw unreadable(
      path,
      syscall
        ? `${message.split(",")[0]}. Check the path.`
        : `this ${format} file is damaged or cut short. Copy or write it again.`,
      error,
    );
  }
}
