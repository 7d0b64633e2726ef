import { readSync } from "node:fs";
import { open } from "node:fs/promises";
import { type Container, unreadable } from "./container.ts";

type Opener = (path: string, format: string) => Promise<Container[]>;

const openArrow: Opener = async (path, format) =>
  (await import("./formats/arrow.ts")).openArrow(path, format);

/** Each format by how its files begin. A reader is loaded only when its format turns up. */
const FORMATS: [name: string, begins: RegExp, open: Opener][] = [
  ["NumPy", /^\x93NUMPY/, async (path) => (await import("./formats/numpy.ts")).openNpy(path)],
  ["zip", /^PK[^ -~]/, async (path) => (await import("./formats/numpy.ts")).openNpz(path)],
  ["HDF5", /^\x89HDF/, async (path) => (await import("./formats/hdf5.ts")).openHdf5(path)],
  ["Arrow", /^(?:ARROW1|\xff{4})/, openArrow],
  ["Parquet", /^PAR1/, openArrow],
  ["OVF", /^(?:\xef\xbb\xbf)?#\s*OOMMF/i, async (path) => (await import("./formats/ovf.ts")).openOvf(path)],
  ["text", /^/, async (path) => (await import("./formats/text.ts")).openText(path)],
];

const UNSUPPORTED: [begins: string, advice: string][] = [
  ["\x1f\x8b", "gzip compression is not supported. Unpack it with gunzip first."],
  ["\x28\xb5\x2f\xfd", "zstd compression is not supported. Unpack it with unzstd first."],
  ["\xfd7zXZ", "xz compression is not supported. Unpack it with unxz first."],
  ["BZh", "bzip2 compression is not supported. Unpack it with bunzip2 first."],
  ["MATLAB 5", "this older MATLAB format is not supported. Save it with -v7.3."],
  ["CDF\x01", "NetCDF 3 is not supported. Convert it with nccopy -k nc4."],
  ["CDF\x02", "NetCDF 3 is not supported. Convert it with nccopy -k nc4."],
  ["\x80\x04\x95", "a pickle cannot be read without Python. Save its arrays with numpy.savez."],
  ["FEA1", "Feather version 1 is not supported. Write it with version=2."],
];

/** HDF5 may begin after a block of the user's, of 512 bytes times a power of two. */
async function headOf(path: string): Promise<string> {
  const handle = await open(path);
  const textAt = (position: number): string => {
    const bytes = Buffer.alloc(32);
    return bytes.toString("latin1", 0, readSync(handle.fd, bytes, 0, bytes.length, position));
  };
  try {
    const first = textAt(0);
    // An archive or a table may hold the same bytes by chance, and is known by its own.
    if (FORMATS.slice(0, -1).some(([, begins]) => begins.test(first))) return first;
    for (let [position, text] = [512, first]; text; position *= 2)
      if ((text = textAt(position)).startsWith("\x89HDF\r\n")) return text;
    return first;
  } finally {
    await handle.close();
  }
}

/** The contents of a file. Most hold one container; a clone file holds one for each clone. */
export async function openData(path: string): Promise<Container[]> {
  let format = "data";
  try {
    const head = await headOf(path);
    const advice =
      head === ""
        ? "the file is empty. Write it again, or leave it out."
        : UNSUPPORTED.find(([begins]) => head.startsWith(begins))?.[1];
    if (advice) throw unreadable(path, advice);
    const [name, , read] = FORMATS.find(([, begins]) => begins.test(head))!;
    format = name;
    return await read(path, format);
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
