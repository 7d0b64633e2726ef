/** HDF5, and within it the `.clone.h5` layout of the TK-SVM authors' program. */
import h5wasm, { Dataset, File, Group, type Metadata } from "h5wasm/node";
import {
  constant,
  type Container,
  type Span,
  type StoredArray,
  unreadable,
  type Values,
} from "../container.ts";
import { decode, typeName } from "./binary.ts";

/** HDF5's numbers for deflate, shuffle, Fletcher32, szip, n-bit and scale-offset. Others would read as garbage. */
const BUILT_IN_FILTERS = 6;
const [INTEGER, FLOAT, ENUM] = [0, 1, 8];

const isNumeric = ({ type, shape }: Metadata): boolean =>
  shape !== null && [INTEGER, FLOAT, ENUM].includes(type);

function datasetArray(path: string, dataset: Dataset): StoredArray {
  const { metadata, filters } = dataset;
  const where = `${path}, ${dataset.path}`;
  const type = {
    kind: metadata.type === FLOAT ? "f" : metadata.signed ? "i" : "u",
    size: metadata.size,
    bigEndian: false,
  };
  return {
    shape: metadata.shape!,
    type: typeName(type),
    seekable: true,
    async open() {
      const foreign = filters.find(({ id }) => id > BUILT_IN_FILTERS);
      if (foreign)
        throw unreadable(
          where,
          `the compression ${foreign.name} is not supported. Write it with compression="gzip", or run h5repack -f GZIP=4.`,
        );
      const file = new File(path, "r");
      const read = async (spans: Span[]): Promise<Values> => {
        try {
          return decode(await rawBlock(file, dataset.path, spans, type.size), type);
        } catch (error) {
          throw unreadable(
            where,
            `cannot read the block ${JSON.stringify(spans)}. The file is damaged; copy or write it again.`,
            error,
          );
        }
      };
      return { read, close: async () => void file.close() };
    },
  };
}

/** The bytes, in the machine's order. h5wasm's own conversion does not handle half precision. */
async function rawBlock(file: File, name: string, spans: Span[], size: number): Promise<Buffer> {
  const module = await h5wasm.ready;
  const length = spans.reduce((bytes, [start, end]) => bytes * (end - start), size);
  const [offsets, counts] = [
    spans.map(([start]) => BigInt(start)),
    spans.map(([start, end]) => BigInt(end - start)),
  ];
  const pointer = module._malloc(length);
  try {
    if (spans.length)
      module.get_dataset_data(
        file.file_id,
        name,
        counts,
        offsets,
        counts.map(() => 1n),
        BigInt(pointer),
      );
    else module.get_dataset_data(file.file_id, name, null, null, null, BigInt(pointer));
    return Buffer.from(module.HEAPU8.slice(pointer, pointer + length).buffer);
  } finally {
    module._free(pointer);
  }
}

function collect(path: string, node: Group | Dataset, arrays: Map<string, StoredArray>, depth = 0): void {
  const name = node.path.replace(/^\/+/, "");
  for (const [key, attribute] of Object.entries(node.attrs)) {
    if (!isNumeric(attribute.metadata) || attribute.metadata.total_size !== 1) continue;
    const type = attribute.metadata.type === FLOAT && attribute.metadata.size === 4 ? "float32" : "number";
    arrays.set(name ? `${name}/${key}` : key, {
      ...constant(Number([attribute.json_value].flat(8)[0])),
      type,
    });
  }
  if (node instanceof Dataset) {
    if (isNumeric(node.metadata)) arrays.set(name, datasetArray(path, node));
  } else if (depth < 12) {
    for (const child of node.keys().map((key) => node.get(key)))
      if (child instanceof Group || child instanceof Dataset) collect(path, child, arrays, depth + 1);
  }
}

/** Some columns of a two-dimensional array. */
function columnsOf(array: StoredArray, first: number, count: number): StoredArray {
  return {
    ...array,
    shape: [array.shape[0], count],
    async open() {
      const { read, close } = await array.open();
      return { read: ([rows, [start, end]]) => read([rows, [first + start, first + end]]), close };
    },
  };
}

export async function openHdf5(path: string): Promise<Container[]> {
  (await h5wasm.ready).activate_throwing_error_handler();
  const arrays = new Map<string, StoredArray>();
  const file = new File(path, "r");
  try {
    collect(path, file, arrays);
  } finally {
    file.close();
  }
  // Each row of a clone's buffer is the temperature and then the spins.
  const buffers = [...arrays].filter(
    ([name, { shape }]) =>
      /^simulation\/clones\/\d+\/training\/config_buffer$/.test(name) && shape.length === 2,
  );
  if (buffers.length === 0) return [{ format: "HDF5", arrays }];
  return buffers.map(([, buffer]) => ({
    format: "TK-SVM clone",
    arrays: new Map([
      ["spins", columnsOf(buffer, 1, buffer.shape[1] - 1)],
      ["T", columnsOf(buffer, 0, 1)],
    ]),
    known: { spins: "spins", parameters: ["T"], isCanonical: true },
  }));
}
