/** The fixtures hold the same samples, written by the formats' own libraries and by Spirit. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import test from "ava";
import { analyze, computeFeatures, TksvmError } from "../../lib/index.ts";
import { fixture, near, repeat, scratch } from "../helpers.ts";

const file = (name) => fixture(`formats/${name}`);
const stored = new Float32Array(new Uint8Array(readFileSync(file("expected.f32"))).buffer);
const byPoint = (values) =>
  [0, 1].flatMap((point) =>
    repeat(10, (k) =>
      Array.from(
        values.slice(((2 * k + point) * values.length) / 20, ((2 * k + point + 1) * values.length) / 20),
      ),
    ).flat(),
  );
const lattice = { name: "honeycomb", size: [4, 2] };
const parameters = { T: "T" };

/** At rank 1 on the whole lattice, the features are the spins themselves. */
async function read(data, spin = "heisenberg") {
  const { points, probes } = await computeFeatures({
    lattice,
    model: { spin },
    data,
    probe: [{ cluster: [4, 2], rank: 1 }],
  });
  const [{ values, dimension, rows }] = probes;
  return {
    points,
    spins: rows
      .slice(0, -1)
      .flatMap((list) =>
        Array.from(list).flatMap((row) =>
          Array.from(values.subarray(row * dimension, (row + 1) * dimension)),
        ),
      ),
  };
}

async function same(t, data, expected = stored, spin = undefined) {
  const { points, spins } = await read(data, spin);
  t.deepEqual(points, [{ T: 0.1 }, { T: 2.5 }]);
  t.is(spins.length, expected.length);
  near(
    t,
    Math.max(...byPoint(expected).map((x, k) => Math.abs(x - spins[k]))),
    0,
    data.spins === "half" || String(data.path).endsWith(".nc") ? 1e-3 : 1e-5,
    JSON.stringify(data),
  );
}

const inLayouts = (spins, more = {}) => ({ path: "layouts.npz", spins, parameters, ...more });
const axes = ["sample", "site", "component"];
const sources = [
  ...[
    "grid",
    "listed",
    "flat",
    "fortran",
    "big_endian",
    "half",
    "scaled",
    "components_first",
    "samples_last",
    "x_slowest",
  ].map((name) => inLayouts(name)),
  inLayouts("sublattice_slowest", { axes: ["sample", "sublattice", "y", "x", "component"] }),
  inLayouts("angles", { axes }),
  inLayouts("degrees", { axes, encoding: "degrees" }),
  inLayouts("shuffled", { positions: "places" }),
  { path: "by-temperature.npz", parameters },
  { path: "packed.nc", spins: "spins", parameters },
  { path: "appended.npy", parameters: { T: "array 1" } },
  ...["long", "nested", "padded", "vectors"].map((spins) => ({ path: "types.h5", spins, parameters })),
  ...["records", "long"].map((spins) => ({ path: "records.npz", spins, parameters })),
  ...["gzip", "big_endian", "half", "runs/*/spins"].map((spins) => ({
    path: "groups.h5",
    spins,
    parameters,
  })),
  ...[
    "uncompressed.feather",
    "lz4.feather",
    "zstd.feather",
    "stream.arrow",
    "site-per-row.feather",
    "polars.arrow",
    "polars.parquet",
    "pandas.feather",
    "pandas.parquet",
    "tensor.feather",
    "struct.feather",
    "matlab.mat",
    "wide.csv",
    "sites-*.txt",
    "julia-*.h5",
  ].map((path) => ({ path, parameters })),
  ...[
    "c-T{T}.npy",
    "fortran-T{T}.npy",
    "bin4-T{T}.ovf",
    "bin8-T{T}.ovf",
    "text-T{T}.ovf",
    "csv-T{T}.ovf",
  ].map((path) => ({ path })),
];

for (const data of sources)
  test(`${data.path} ${data.spins ?? ""}`, (t) => same(t, { ...data, path: file(data.path) }));

test("files of different formats merge", (t) =>
  same(t, { path: [file("julia-1.h5"), file("sites-0.txt")], parameters }));

test("an Arrow stream needs no end marker, and an attribute may have half precision", async (t) => {
  const path = join(scratch(t), "stream");
  writeFileSync(path, readFileSync(file("stream.arrow")).subarray(0, -8));
  await same(t, { path, parameters });
  t.deepEqual((await read({ path: file("types.h5"), spins: "long", parameters: { h: "field" } })).points, [
    { h: 1.5 },
  ]);
});

test("Ising spins in every type, and XY angles", async (t) => {
  const signs = stored.filter((_, k) => k % 3 === 0).map(Math.sign);
  for (const spins of ["bool", "bits", "int8", "int16", "int32", "int64", "float32"])
    await same(t, { path: file("others.npz"), spins, parameters }, signs, "ising");
  await same(t, { path: file("groups.h5"), spins: "bool", parameters }, signs, "ising");
  await same(t, { path: file("types.h5"), spins: "bits", parameters }, signs, "ising");
  const planar = repeat(320, (k) =>
    [0, 1].map((a) => stored[3 * k + a] / Math.hypot(stored[3 * k], stored[3 * k + 1])),
  ).flat();
  await same(t, { path: file("others.npz"), spins: "xy_angles", parameters }, planar, "xy");
  await same(t, { path: file("records.npz"), spins: "phases", parameters }, planar, "xy");
});

const clean = readFileSync(file("wide.csv"), "utf8");
const asSaved = {
  "CRLF and a BOM": `\uFEFF${clean.replaceAll("\n", "\r\n")}`,
  tabs: clean.replaceAll(",", "\t"),
  "semicolons and decimal commas": clean.replaceAll(",", ";").replaceAll(".", ","),
  "aligned spaces and blank lines": clean.replaceAll(",", "   ").replaceAll("\n", " \n\n  "),
  "a title, empty rows and trailing separators": `Run 7 of 2026,,,\n,,,\n${clean.replaceAll("\n", ",\n")},,,\n`,
  "quotes and capitals": clean.toUpperCase().replaceAll(/[^,\n]+/g, '"$&"'),
  "a data frame's index": clean
    .trimEnd()
    .split("\n")
    .map((line, k) => `${k ? k - 1 : ""},${line}`)
    .join("\n"),
  "columns in reverse, and a row of units": clean
    .trimEnd()
    .split("\n")
    .map((line) => line.split(",").toReversed().join())
    .toSpliced(1, 0, repeat(49, () => "-").join())
    .join("\n"),
  "a repeated header": clean
    .split("\n")
    .flatMap((line, k, [header]) => (k === 9 ? [header, line] : [line]))
    .join("\n"),
};

for (const [name, text] of Object.entries(asSaved))
  test(`text with ${name}`, (t) => {
    const path = join(scratch(t), "saved.csv");
    writeFileSync(path, text);
    return same(t, { path, parameters });
  });

test("a faulty file is refused with its name and the place", async (t) => {
  const cut = (name, share) =>
    readFileSync(file(name)).subarray(0, Math.floor(readFileSync(file(name)).length * share));
  const withNan = Buffer.from(readFileSync(file("c-T0.1.npy")));
  withNan.writeFloatLE(Number.NaN, 128 + 4 * (3 * 48 + 16));
  const flipped = Buffer.from(readFileSync(file("layouts.npz")));
  flipped[1000] ^= 1;
  const faults = [
    [Buffer.alloc(0), /is empty/],
    [cut("c-T0.1.npy", 0.7), /needs 2048 bytes.*cut short/],
    [cut("c-T0.1.npy", 0.02), /header is damaged/],
    [cut("layouts.npz", 0.9), /zip file is damaged/],
    [cut("groups.h5", 0.5), /HDF5 file is damaged/],
    [cut("lz4.feather", 0.6), /Arrow file is damaged/],
    [cut("bin4-T0.1.ovf", 0.52), /segment|segments/],
    [cut("wide.csv", 0.5), /line 11: there are \d+ values, and line 2 has 49/],
    [readFileSync(file("stream.arrow")).subarray(0, -20), /Arrow file is damaged or cut short/],
    [readFileSync(file("stream.arrow")).with(7, 210), /Arrow file is damaged/],
    [
      readFileSync(file("lz4.feather")).with(58_966 % readFileSync(file("lz4.feather")).length, 163),
      /damaged/,
    ],
    [withNan, /sample 3, site 5: the spin is not a finite number/],
    [flipped, /grid: the archive is damaged/, { spins: "grid" }],
    [
      clean.replace(/\n2\.5,[^,]*/, "\n2.5,nan"),
      /line 3, column 2: "nan" is not a finite number/,
      { parameters },
    ],
    [clean.replace(/.*\n/, ""), /shape \(20, 49\) does not hold whole samples of 16 sites/],
    [readFileSync(file("packed.nc")), /sample 19, site 0: the spin is not a finite/, { spins: "unfinished" }],
    [readFileSync(file("pandas.feather")), /names history, which is not there/, { spins: "history" }],
    ["MATLAB 5.0 MAT-file", /-v7\.3/],
    [gzipSync(clean), /gzip compression is not supported/],
    [Buffer.from(`\uFEFF${clean}`, "utf16le"), /UTF-8/],
    [readFileSync(file("groups.h5")), /lzf: the compression lzf is not supported/, { spins: "lzf" }],
    [readFileSync(file("groups.h5")), /data\.spins names X.*The file has/, { spins: "X" }],
    [readFileSync(file("layouts.npz")), /may be in degrees|no polar angle/, { spins: "degrees", axes }],
    [
      readFileSync(file("layouts.npz")),
      /positions do not fall|positions have the shape/,
      { spins: "listed", positions: "T" },
    ],
  ];
  const path = join(scratch(t), "faulty");
  for (const [content, message, more] of faults) {
    writeFileSync(path, content);
    const error = await t.throwsAsync(read({ path, ...more }), {
      instanceOf: TksvmError,
      code: "data",
      message,
    });
    t.true(error.message.startsWith(path));
  }
});

for (const symmetrize of [false, true])
  test(`Spirit's ferromagnet has two phases and a magnetisation${symmetrize ? ", with random symmetries" : ""}`, async (t) => {
    const { phases } = await analyze({
      lattice: { name: "cubic", size: 6 },
      data: { path: file("spirit-ferromagnet.npz"), parameters, symmetrize },
    });
    t.deepEqual(
      phases.map(({ points, findings }) => [points, findings.map(({ text }) => text)]),
      [
        [[0, 1, 2, 3], ["M = ⟨S⟩"]],
        [[4, 5, 6, 7], []],
      ],
    );
  });
