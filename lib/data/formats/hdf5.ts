/** HDF5, which NetCDF 4, MATLAB 7.3 and JLD2 are, and the `.clone.h5` layout of the TK-SVM authors' program. */
import { basename } from "node:path";
import h5wasm, { Dataset, File, Group, type Metadata } from "h5wasm/node";
import { product, range } from "../../core/numbers.ts";
import {
  columnsOf,
  type Container,
  type Span,
  type StoredArray,
  unreadable,
  type Values,
} from "../container.ts";
import { constant, inMemory, spares } from "../pieces.ts";
import { decode, isSupported, type NumberType, typeName } from "./binary.ts";

const hdf5 = await h5wasm.ready;
hdf5.activate_throwing_error_handler();

/** HDF5's numbers for deflate, shuffle, Fletcher32, szip, n-bit and scale-offset. Others would read as garbage. */
const BUILT_IN_FILTERS = 6;
const [INTEGER, FLOAT, STRING, BITFIELD, ENUM] = [0, 1, 3, 4, 8];

/** A number within an element. */
interface Field {
  offset: number;
  type: NumberType;
}

const COMPONENTS = /^(?:[sm]?_?x|theta)$|^(?<y>[sm]?_?y|phi)$|^(?<z>[sm]?_?z)$/i;

/** Members that are all named as components or as angles go by their names. */
function inComponentOrder<T extends { name: string }>(members: T[]): T[] {
  const placeOf = ({ name }: T): number =>
    ["y", "z"].findIndex((axis) => COMPONENTS.exec(name)!.groups![axis]);
  return members.every(({ name }) => COMPONENTS.test(name))
    ? members.toSorted((a, b) => placeOf(a) - placeOf(b))
    : members;
}

/** The numbers of one element, which may be a compound or an array. Nothing if it holds anything else. */
function leavesOf(
  { type: kind, size, signed, littleEndian, compound_type, array_type }: Metadata,
  offset = 0,
): Field[] | undefined {
  const parts =
    (compound_type && inComponentOrder(compound_type.members))?.map((member) =>
      leavesOf(member, offset + member.offset),
    ) ??
    (array_type &&
      range(array_type.total_size).map((k) => leavesOf(array_type, offset + k * array_type.size)));
  if (parts) return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
  const type = {
    kind: kind === FLOAT ? "f" : signed && kind !== BITFIELD ? "i" : "u",
    size,
    bigEndian: !littleEndian,
  };
  return [INTEGER, FLOAT, BITFIELD, ENUM].includes(kind) && isSupported({ ...type, bigEndian: false })
    ? [{ offset, type }]
    : undefined;
}

/** h5wasm turns big-endian numbers around, unless they are enumerations or share an element with others. */
function fieldsOf(metadata: Metadata): Field[] | undefined {
  const leaves = leavesOf(metadata);
  const isTurned = metadata.type !== ENUM && leaves?.every(({ type }) => type.bigEndian);
  return isTurned
    ? leaves!.map(({ offset, type }) => ({ offset, type: { ...type, bigEndian: false } }))
    : leaves;
}

/** Some fields of the elements that `fill` writes to an address. h5wasm's own conversion knows few types. */
function valuesOf(
  count: number,
  size: number,
  fields: Field[],
  fill: (address: bigint) => unknown,
  spare = spares(1),
): Values {
  const pointer = hdf5._malloc(count * size);
  try {
    if (!pointer) throw new Error("out of memory");
    // Its attempt to turn an enumeration around fails, and must be let pass.
    if (fields[0].type.bigEndian) hdf5.deactivate_throwing_error_handler();
    if (Number(fill(BigInt(pointer))) < 0) throw new Error("the read failed");
    const [bytes, [{ type }]] = [hdf5.HEAPU8.subarray(pointer, pointer + count * size), fields];
    const isPacked = fields.every(
      (field, k) =>
        field.offset === k * type.size &&
        field.type.kind === type.kind &&
        field.type.bigEndian === type.bigEndian,
    );
    if (isPacked && size === fields.length * type.size) {
      const copy = Buffer.from(spare(bytes.length), 0, bytes.length);
      copy.set(bytes);
      return decode(copy, type);
    }
    const values = new Float64Array(count * fields.length);
    for (const [place, { offset, type: own }] of fields.entries()) {
      const column = Buffer.alloc(count * own.size);
      for (let k = 0; k < column.length; k++)
        column[k] = bytes[Math.floor(k / own.size) * size + offset + (k % own.size)];
      const numbers = decode(column, own);
      for (let k = 0; k < count; k++) values[k * fields.length + place] = numbers[k];
    }
    return values;
  } finally {
    hdf5.activate_throwing_error_handler();
    hdf5._free(pointer);
  }
}

interface Attribute {
  values: Values;
  type: string;
  shape: number[];
}

function attributesOf(node: Group | Dataset): Record<string, Attribute> {
  const numeric = Object.entries(node.attrs).flatMap(([name, { metadata }]) => {
    const [{ shape, size, total_size: count }, fields] = [metadata, fieldsOf(metadata)];
    if (!shape || fields?.length !== 1 || count === 0) return [];
    const values = valuesOf(count, size, fields, (address) =>
      hdf5.get_attribute_data(node.file_id, node.path, name, address),
    );
    return [[name, { values, type: typeName(fields[0].type), shape: count > 1 ? shape : [] }] as const];
  });
  return Object.fromEntries(numeric);
}

/** By NetCDF's conventions a stored x stands for scale_factor · x + add_offset, and a fill value for none. */
function unpackerOf(attributes: Record<string, Attribute>): ((values: Values) => Values) | undefined {
  const [scale, offset, fill, missing] = ["scale_factor", "add_offset", "_FillValue", "missing_value"].map(
    (name) => attributes[name]?.values[0],
  );
  if ([scale, offset, fill, missing].every((x) => x === undefined || Number.isNaN(x))) return undefined;
  return (values) =>
    new Float64Array(values).map((x) =>
      x === fill || x === missing ? Number.NaN : x * (scale ?? 1) + (offset ?? 0),
    );
}

function datasetArray(
  path: string,
  dataset: Dataset,
  fields: Field[],
  attributes: Record<string, Attribute>,
): StoredArray {
  const [{ metadata, filters, path: name }, unpack] = [dataset, unpackerOf(attributes)];
  const [where, shape] = [`${path}, ${name}`, metadata.shape!];
  const names = shape.map((_, k) =>
    dataset.attrs.DIMENSION_LIST ? basename(dataset.get_attached_scales(k)[0] ?? "").toLowerCase() : "",
  );
  function readFrom(file: File, spans: Span[], spare: ReturnType<typeof spares>): Values {
    const own = spans.slice(0, shape.length);
    const [starts, counts] = [own.map(([start]) => start), own.map(([start, end]) => end - start)];
    const [offset, count, stride] = [starts, counts, own.map(() => 1)].map((list) =>
      list.length ? list.map(BigInt) : null,
    );
    const values = valuesOf(
      product(counts),
      metadata.size,
      fields.slice(...(spans[shape.length] ?? [])),
      (address) => hdf5.get_dataset_data(file.file_id, name, count, offset, stride, address),
      spare,
    );
    return unpack?.(values) ?? values;
  }
  return {
    shape: fields.length > 1 ? [...shape, fields.length] : shape,
    type: attributes.scale_factor?.type ?? typeName(fields[0].type),
    // A lone x can be any list of sites.
    names: names.includes("x") && names.includes("y") ? names : undefined,
    seekable: true,
    chunks: metadata.chunks ?? undefined,
    async open() {
      const foreign = filters.find(({ id }) => id > BUILT_IN_FILTERS);
      if (foreign)
        throw unreadable(
          where,
          `the compression ${foreign.name} is not supported. Write it with compression="gzip", or run h5repack -f GZIP=4.`,
        );
      const [file, spare] = [new File(path, "r"), spares(1)];
      return { read: async (spans) => readFrom(file, spans, spare), close: async () => void file.close() };
    },
  };
}

/** What MATLAB, NetCDF, JLD2 and PyTables keep for themselves. */
const BOOKKEEPING =
  /^(?:[#_]|MATLAB_|Python\.|NROWS$|EXTDIM$|FIELD_\d|scale_factor$|add_offset$|missing_value$)/;

function collect(path: string, node: Group | Dataset, arrays: Map<string, StoredArray>, depth = 0): void {
  const [name, attributes] = [node.path.replace(/^\/+/, ""), attributesOf(node)];
  const texts = Object.fromEntries(
    Object.entries(node.attrs).flatMap(([key, { metadata }]) =>
      metadata.type === STRING && metadata.total_size === 1 ? [[key, String(node.attrs[key].value)]] : [],
    ),
  );
  const add = (key: string, array: StoredArray): unknown =>
    BOOKKEEPING.test(key) || arrays.set(name ? `${name}/${key}` : key, array);
  for (const [key, { values, shape, type }] of Object.entries(attributes))
    add(key, inMemory(values, shape, type));
  for (const [key, text] of Object.entries(texts))
    if (/^[-+]?\d*\.?\d+(?:e[-+]?\d+)?$/i.test(text) && key !== "VERSION") add(key, constant(Number(text)));
  if (node instanceof Dataset) {
    const fields = node.metadata.shape && fieldsOf(node.metadata);
    const isNoArray =
      texts.MATLAB_class === "char" ||
      attributes.MATLAB_empty ||
      texts.NAME?.startsWith("This is a netCDF dimension");
    if (fields?.length && !isNoArray) arrays.set(name, datasetArray(path, node, fields, attributes));
  } else if (depth < 12) {
    for (const child of node.keys().flatMap((key) => (BOOKKEEPING.test(key) ? [] : [node.get(key)])))
      if (child instanceof Group || child instanceof Dataset) collect(path, child, arrays, depth + 1);
  }
}

export async function openHdf5(path: string): Promise<Container[]> {
  const [arrays, file] = [new Map<string, StoredArray>(), new File(path, "r")];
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
      ["spins", columnsOf(buffer, range(buffer.shape[1]).slice(1))],
      ["T", columnsOf(buffer, [0])],
    ]),
    known: { spins: "spins", parameters: ["T"], certain: "order" },
  }));
}
