import { readFile } from "node:fs/promises";
import { bytesOf, damaged } from "./files.ts";

const HEADER = 128;

/** A C-ordered float64 array in version 1.0 of NumPy's format. */
export function npyPieces(values: Float64Array, shape: number[]): Uint8Array[] {
  const header = `${`{'descr': '<f8', 'fortran_order': False, 'shape': (${shape.join(", ")},), }`.padEnd(HEADER - 11)}\n`;
  return [
    Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1"),
    bytesOf(values),
  ];
}

/** The entries of a square matrix that `npyPieces` wrote. */
export async function readSquareMatrix(path: string): Promise<Float64Array> {
  try {
    const bytes = await readFile(path);
    const side = Number(/\((\d+),/.exec(bytes.toString("latin1", 0, HEADER))![1]);
    return new Float64Array(new Uint8Array(bytes.subarray(HEADER)).buffer, 0, side * side);
  } catch (error) {
    throw damaged(path, error);
  }
}
