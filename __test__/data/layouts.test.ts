/** Random samples in random layouts, types and formats read back as they were written. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as arrow from "apache-arrow";
import test from "ava";
import * as fc from "fast-check";
import h5wasm from "h5wasm/node";
import { parse } from "smol-toml";
import { TksvmError } from "../../lib/index.ts";
import { CRYSTALS } from "../../lib/lattice/catalog.ts";
import { bondTable, shellBonds } from "../../lib/lattice/lattice.ts";
import { generator, repeat, scratch, unit } from "../helpers.ts";
import { isSame, verified } from "./reading.ts";
import { npy, npz, ovf, rowsOf, text, transposed, TYPES } from "./writers.ts";

const product = (list) => list.reduce((a, b) => a * b, 1);

/** Directions of Gaussian fields that are summed over each site's neighbours, so that only near sites correlate. */
function correlated({ name, size }, dimension, count, seed) {
  const [lattice, { normal }] = [
    { ...CRYSTALS[name], size, periodic: size.map(() => true) },
    generator(seed),
  ];
  const bonds = rowsOf(Array.from(bondTable(lattice, shellBonds(lattice, 1))), 3);
  const [sites, sign] = [product(size) * lattice.basis.length, seed % 2 ? 1 : -1];
  return repeat(count, () => {
    const noise = repeat(sites, () => repeat(dimension, normal));
    const sums = noise.map((own) => own.map((x) => 2 * x));
    for (const [i, j] of bonds)
      for (let a = 0; a < dimension; a++)
        [sums[i][a], sums[j][a]] = [sums[i][a] + sign * noise[j][a], sums[j][a] + sign * noise[i][a]];
    return sums.flatMap(unit);
  }).flat();
}

const LATTICES = [
  { name: "chain", size: [11] },
  { name: "square", size: [8, 8] },
  { name: "square", size: [10, 6] },
  { name: "triangular", size: [6, 9] },
  { name: "honeycomb", size: [6, 6] },
  { name: "kagome", size: [4, 6] },
  { name: "cubic", size: [4, 5, 6] },
  { name: "pyrochlore", size: [3, 3, 3] },
];
const TURNS = { radians: 2 * Math.PI, degrees: 360, turns: 1 };

const cases = fc.record({
  lattice: fc.constantFrom(...LATTICES),
  spin: fc.constantFrom("ising", "xy", "heisenberg"),
  encoding: fc.constantFrom("vectors", "vectors", "radians", "degrees", "turns"),
  count: fc.constantFrom(64, 100, 120),
  seed: fc.nat(1000),
  order: fc.shuffledSubarray(["x", "y", "z", "sublattice"], { minLength: 4 }),
  pattern: fc.constantFrom(
    "sample sites spin",
    "sample sites spin",
    "sample spin sites",
    "spin sites sample",
    "sites spin sample",
  ),
  grouping: fc.constantFrom("grid", "list", "flat"),
  format: fc.constantFrom("npy", "npz", "hdf5", "arrow", "text", "ovf"),
  type: fc.constantFrom("f4", "f8", "i1", "i2", "i4"),
  flags: fc.tuple(fc.boolean(), fc.boolean()),
});

async function written(path, { lattice, spin, count, seed, order, type, flags, ...choice }) {
  const dimension = { ising: 1, xy: 2, heisenberg: 3 }[spin];
  const spins = correlated(lattice, dimension, count, seed);
  const isMesh =
    choice.format === "ovf" &&
    dimension === 3 &&
    lattice.size.length > 1 &&
    CRYSTALS[lattice.name].basis.length === 1;
  const format = choice.format === "ovf" && !isMesh ? "npy" : choice.format;
  const encoding = dimension === 1 ? undefined : isMesh ? "vectors" : choice.encoding;
  const anglesOf = ([x, y, z]) =>
    [...(z === undefined ? [] : [Math.acos(z)]), Math.atan2(y, x)].map(
      (angle) => (angle * TURNS[encoding]) / 2 / Math.PI,
    );
  const numbers =
    encoding in TURNS
      ? rowsOf(spins, dimension).flatMap(anglesOf)
      : spins.map((x) => (dimension === 1 && flags[0] ? (x + 1) / 2 : x));
  if (isMesh) {
    writeFileSync(path, ovf(numbers, lattice.size));
    return { spins, encoding, axes: ["sample", "site", "component"] };
  }

  const [x, y = 1, z = 1] = lattice.size;
  const sublattice = CRYSTALS[lattice.name].basis.length;
  const sizes = {
    sample: count,
    z,
    y,
    x,
    sublattice,
    component: numbers.length / count / (x * y * z * sublattice),
  };
  const isTable = ["arrow", "text"].includes(format);
  const pattern = isTable && !choice.pattern.startsWith("sample") ? "sample sites spin" : choice.pattern;
  const parts = pattern
    .split(" ")
    .map((part) =>
      ({ sample: ["sample"], sites: order, spin: ["component"] })[part].filter((axis) => sizes[axis] > 1),
    );
  const [names, axes] = [Object.keys(sizes), parts.flat()];
  const values = transposed(
    numbers,
    Object.values(sizes),
    axes.map((axis) => names.indexOf(axis)),
  );
  const isFlat = isTable || (choice.grouping === "flat" && pattern.startsWith("sample"));
  const groups = isFlat
    ? [["sample"], axes.slice(1)]
    : choice.grouping === "grid"
      ? axes.map((axis) => [axis])
      : parts.filter(({ length }) => length);
  const shape = groups.map((group) => product(group.map((axis) => sizes[axis])));
  const stored = dimension === 1 || type[0] === "f" ? type : "f8";
  const array = () => npy(values, shape, { type: stored, fortran: flags[1], bigEndian: seed % 3 === 0 });

  if (format === "hdf5") {
    await h5wasm.ready;
    const file = new h5wasm.File(path, "w");
    const chunks = flags[1] && { chunks: shape.map((size) => Math.ceil(size / 2)), compression: "gzip" };
    file.create_dataset({ name: "spins", data: TYPES[stored].from(values), shape, ...chunks });
    file.close();
  } else {
    const lists = () => {
      const child = arrow.makeVector(TYPES[stored].from(values)).data[0];
      return arrow.makeData({
        type: new arrow.FixedSizeList(shape[1], new arrow.Field("item", child.type)),
        length: count,
        child,
      });
    };
    const contents = {
      npy: array,
      npz: () => npz({ X: array() }, flags[0]),
      arrow: () =>
        arrow.tableToIPC(
          new arrow.Table(new arrow.RecordBatch({ spins: lists() })),
          flags[1] ? "file" : "stream",
        ),
      text: () => text(rowsOf(values, shape[1]), [" ", ",", "\t", ";"][seed % 4]),
    };
    writeFileSync(path, contents[format]());
  }
  return { spins, encoding, axes };
}

/** The tables that a refusal offers. */
function mendsIn(message) {
  const choices = message
    .split(/\nor\n|\n(?=  axes)/)
    .flatMap((choice) => choice.match(/^ {2}\w+ = .*/gm)?.join("\n") ?? []);
  const units = /their unit|the unit of/.test(message)
    ? Object.keys(TURNS).map((encoding) => ({ encoding }))
    : [];
  const tables = choices.map((choice) => parse(choice));
  return [...tables, ...units, ...tables.flatMap((table) => units.map((other) => ({ ...table, ...other })))];
}

test("stated layouts read back, and others do, are refused with a mend, or are stated", async (t) => {
  const path = join(scratch(t), "samples");
  const outcomes = { same: 0, mended: 0, stated: 0 };
  async function check(choice) {
    const { spins, encoding, axes } = await written(path, choice);
    const read = (more) =>
      verified({ lattice: choice.lattice, model: { spin: choice.spin }, data: { path, ...more } });
    const told = await read({ axes, encoding });
    if (!isSame(told.spins, spins) || told.doubts.length > 0)
      throw new Error(`misread with ${axes}: ${told.doubts}`);

    // No sample can tell apart axes of one length that a symmetry of the lattice exchanges.
    const lengthOf = (axis) => choice.lattice.size["xyz".indexOf(axis)] ?? axis;
    const isImage = ({ description }) => {
      const taken = JSON.parse(/axes = (\[.*?\])/.exec(description[0])[1]);
      return String(taken.map(lengthOf)) === String(axes.map(lengthOf)) && String(taken) !== String(axes);
    };
    async function outcome(more, mends) {
      try {
        const found = await read(more);
        if (isSame(found.spins, spins)) return mends ? "mended" : "same";
        return isImage(found)
          ? "stated"
          : mends > 0 &&
              found.doubts.length > 0 &&
              outcome({ ...more, ...parse(/axes = .*\]/.exec(found.doubts[0])[0]) }, mends + 1);
      } catch (error) {
        if (!(error instanceof TksvmError)) throw error;
        for (const mend of mends < 3 ? mendsIn(error.message) : []) {
          const mended = await outcome({ ...more, ...mend }, mends + 1);
          if (mended) return mended;
        }
        if (mends === 0) throw error;
      }
    }
    const found = await outcome({}, 0);
    if (!found) throw new Error(`misread in silence: ${axes} as ${(await read({})).description}`);
    outcomes[found]++;
  }
  await fc.assert(fc.asyncProperty(cases, check), {
    seed: Number(process.env.SEED ?? 15),
    numRuns: Number(process.env.RUNS ?? 120),
    endOnFailure: true,
    includeErrorInReport: true,
  });
  t.true(
    Object.values(outcomes).every((count) => count > 0),
    JSON.stringify(outcomes),
  );
});
