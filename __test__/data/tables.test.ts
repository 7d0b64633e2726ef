/** Text and tables as programs write them. Each must give the same 24 samples of 4 × 3 spins. */
import { join } from "node:path";
import test from "ava";
import { generator, repeat } from "../helpers.ts";
import { folderWith, isSame, samplesOf } from "./reading.ts";
import { npy, npz, rowsOf, text } from "./writers.ts";

const { direction, uniform } = generator(3);
const samples = repeat(24, () => repeat(12, direction));
const signs = samples.map((sample) => sample.map(([x]) => Math.sign(x)));
const lattice = { name: "square", size: [4, 3] };
const temperatureOf = (sample) => (sample < 12 ? 0.5 : 2);
const POINTS = [{ T: 0.5 }, { T: 2 }];
const shuffled = (list) =>
  list
    .map((item) => [uniform(), item])
    .toSorted(([a], [b]) => a - b)
    .map(([, item]) => item);

/** A row for each site of each sample. */
const sites = (columns) =>
  samples.flatMap((sample, k) =>
    sample.map((S, site) => columns({ S, k, site, x: site % 4, y: site >> 2, T: temperatureOf(k) })),
  );
/** Each sample's rows under its heading. */
const frames = (heading, rows) =>
  rowsOf(rows, 12)
    .map((own, k) => heading(k) + text(own))
    .join("");
const bySite = (rows) => repeat(12, (site) => rows.filter((_, row) => row % 12 === site)).flat();

function reads(
  title,
  files,
  data = {},
  { spin = "heisenberg", points = [{}], expected = spin === "ising" ? signs.flat() : samples.flat(2) } = {},
) {
  test(title, async (t) => {
    const folder = folderWith(t, typeof files === "string" ? { samples: files } : files);
    const read = await samplesOf({ lattice, model: { spin }, data: { path: "samples", ...data } }, folder);
    t.deepEqual(read.points, points);
    t.true(isSame(read.spins, expected, 1e-4));
  });
}
const ising = { spin: "ising" };
const swept = { points: POINTS };
const parameters = { T: "T" };

const plain = sites(({ S }) => S);
reads(
  "a count above each sample",
  frames(() => "12\n", plain),
);
reads(
  "a count and a comment, as in XYZ files",
  frames(
    (k) => `12\nframe ${k}\n`,
    sites(({ S, x, y }) => ["Fe", x, y, 0, ...S]),
  ),
  { spins: [5, 6, 7], positions: [2, 3, 4] },
);
reads(
  "a comment of as many words as there are columns",
  `# T = 0.5\n${text(plain)}`,
  { parameters },
  { points: [{ T: 0.5 }] },
);
reads(
  "a temperature above each block",
  frames((k) => `# T = ${temperatureOf(k)}, E = ${-k}\n`, plain),
  { parameters },
  swept,
);
reads(
  "a temperature above each block that the study does not name",
  frames((k) => `Temperature: ${temperatureOf(k)}\n`, plain),
  {},
  swept,
);
reads(
  "a temperature below each block",
  rowsOf(plain, 144)
    .map((rows, k) => `${text(rows)}# T = ${POINTS[k].T}\n`)
    .join(""),
  { parameters },
  swept,
);
reads(
  "a lone number above each block",
  frames((k) => `${temperatureOf(k)}\n`, plain),
  { parameters: { T: "heading" } },
  swept,
);
reads("a line of words at the end", `${text(plain)}Finished after 12 seconds of work\n`);
reads(
  "a ratio above each block",
  frames((k) => `# kT/J=${temperatureOf(k)}\n`, plain),
  {},
  swept,
);
reads(
  "an inverse temperature",
  frames((k) => `# 1/T = ${temperatureOf(k)}\n`, plain),
  {},
  { points: [{ beta: 0.5 }, { beta: 2 }] },
);
reads(
  "settings as Python prints them",
  frames((k) => `# {'T': np.float64(${temperatureOf(k)})}\n`, plain),
  {},
  swept,
);
reads(
  "Fortran's records of five numbers to a line",
  samples.map((sample) => text(repeat(8, (k) => sample.flat().slice(5 * k, 5 * k + 5)))).join(""),
);
reads("an array for each component", {
  samples: npz(
    Object.fromEntries(
      [2, 0, 1].map((a) => [
        `S${"xyz"[a]}`,
        npy(
          plain.map((S) => S[a]),
          [24, 3, 4],
        ),
      ]),
    ),
  ),
});
reads(
  "positions in units of the box, counted from 1",
  `xs ys sx sy sz\n${text(
    rowsOf(
      sites(({ S, x, y }) => [(x + 1) / 4, (y + 1) / 3, ...S]),
      12,
    ).flatMap(shuffled),
  )}`,
);
reads(
  "atoms that vibrate",
  `id x y sx sy sz\n${text(sites(({ S, site, x, y }) => [11 - site, 2.5 * x + uniform() / 8, 2.5 * y + uniform() / 8, ...S]))}`,
);
reads(
  "columns with two indices",
  text(
    [
      repeat(12, (k) => `s_${(k / 3) | 0}_${k % 3}`),
      ...signs.map((row) => repeat(12, (k) => row[4 * (k % 3) + ((k / 3) | 0)])),
    ],
    ",",
  ),
  {},
  ising,
);
reads(
  "Fortran's touching fields",
  text(
    plain.map((S) => S.map((x) => x.toFixed(6).padStart(9))),
    "",
  ),
);
reads(
  "Fortran's exponents",
  `0.1D+01 0.12345-100 -0.1-101\n${text(plain.slice(1))}`,
  {},
  { expected: [1, 0, 0, ...plain.slice(1).flat()] },
);
reads("spaces and decimal commas", text(plain).replaceAll(".", ","));

const dump = (k) =>
  `ITEM: TIMESTEP\n${100 * k}\nITEM: NUMBER OF ATOMS\n12\nITEM: BOX BOUNDS pp pp pp\n0 8\n0 6\n0 2\nITEM: ATOMS id type x y z spx spy spz\n`;
const atoms = sites(({ S, site, x, y, k }) => [12 - site, 1, 2 * x + k / 100, 2 * y, 0, ...S]);
reads(
  "a LAMMPS dump whose atoms move and change their order",
  frames(dump, rowsOf(atoms, 12).flatMap(shuffled)),
);
reads(
  "UppASD's moments",
  `#iter ens iatom |Mom| M_x M_y M_z\n${text(sites(({ S, k, site }) => [1000 * k, 1, site + 1, 2.2, ...S]))}`,
);
reads(
  "rows sorted by site",
  `sample,site,Sx,Sy,Sz\n${text(bySite(sites(({ S, k, site }) => [k, site, ...S])), ",")}`,
);
reads(
  "rows sorted by place, with no sample's number",
  `T,x,y,Sx,Sy,Sz\n${text(bySite(sites(({ S, T, x, y }) => [T, x, y, ...S])), ",")}`,
  { parameters },
  swept,
);
reads(
  "cells by their indices, with y fastest",
  `i j sx sy sz\n${text(
    rowsOf(
      sites(({ S, x, y }) => [x, y, ...S]),
      12,
    ).flatMap((rows) => rows.toSorted((a, b) => a[0] - b[0])),
  )}`,
);
reads(
  "a site's number in a column without a name",
  text(
    rowsOf(
      sites(({ S, site }) => [site + 1, ...S]),
      12,
    ).flatMap(shuffled),
  ),
  { spins: [2, 3, 4], positions: [1] },
);
reads(
  "a column that counts the rows",
  `index,Sx,Sy,Sz\n${text(
    plain.map((S, row) => [row, ...S]),
    ",",
  )}`,
);
reads(
  "steps of different lengths along x and y",
  `x y mx my mz\n${text(sites(({ S, x, y }) => [5e-9 * x, 2e-9 * y, ...S]))}`,
);
reads(
  "a column named spin",
  `x,y,spin\n${text(
    sites(({ S, x, y }) => [x, y, Math.sign(S[0])]),
    ",",
  )}`,
  {},
  ising,
);
reads("Ising spins along z", text(signs.flat().map((sign) => [0, 0, sign])), {}, ising);
reads(
  "angles by their names",
  `phi,theta\n${text(
    plain.map(([x, y, z]) => [Math.atan2(y, x), Math.acos(z)]),
    ",",
  )}`,
);

const bits = signs.map((row) => row.map((sign) => (sign + 1) / 2).join(""));
reads("bit strings", `${bits.join("\n")}\n`, {}, ising);
reads(
  "strings of signs beside a temperature",
  `T,state\n${text(
    bits.map((word, k) => [temperatureOf(k), word.replaceAll("1", "+").replaceAll("0", "-")]),
    ",",
  )}`,
  { parameters },
  { ...ising, ...swept },
);
const labelled = signs.map((row, k) => [temperatureOf(k), ...row]);
reads(
  "a data frame with T before numbered columns",
  text([["T", ...repeat(12, Number)], ...labelled], ","),
  { parameters },
  { ...ising, ...swept },
);
reads(
  "observables beside the spins",
  text([["T", ...repeat(12, (k) => `s${k}`), "E", "Mx"], ...labelled.map((row, k) => [...row, -k, k])], ","),
  { parameters },
  { ...ising, ...swept },
);
reads(
  "R's row names",
  `${repeat(12, (k) => `"V${k + 1}"`).join(" ")}\n${text(signs.map((row, k) => [`"${k + 1}"`, ...row]))}`,
  {},
  ising,
);
for (const fortran of [false, true])
  reads(
    `a parameter in a column of an array${fortran ? " in Fortran order" : ""}`,
    { samples: npy(labelled.flat(), [24, 13], { fortran }) },
    { parameters: { T: "column 1" } },
    { ...ising, ...swept },
  );
reads("a range of columns", text(labelled), { spins: { from: 2, to: 13 } }, ising);
for (const T of ["labels.txt", { file: "labels.txt" }, { file: "labels.npz", array: "y" }, [0.5, 2]])
  reads(
    `parameters as ${JSON.stringify(T)}`,
    {
      samples: text(signs),
      "labels.txt": text(labelled.map(([own]) => [own])),
      "labels.npz": npz({ y: npy(repeat(24, temperatureOf), [24]), z: npy([1], []) }),
    },
    { parameters: { T } },
    { ...ising, ...swept },
  );
const order = shuffled(repeat(12, Number));
reads(
  "positions in another file, 7 apart, which wrap around the lattice one to one",
  {
    samples: text(signs.map((row) => order.map((site) => row[site]))),
    places: text(order.map((site) => [7 * (site % 4), 7 * (site >> 2)])),
  },
  { positions: { file: "places" } },
  ising,
);
reads(
  "arrays of different lengths in one .npy",
  {
    samples: Buffer.concat(
      [
        [0, 5],
        [5, 24],
      ].map(([a, b]) => npy(signs.slice(a, b).flat(), [b - a, 3, 4])),
    ),
  },
  {},
  ising,
);
reads(
  "a temperature on the second axis of samples",
  {
    samples: npz({
      X: npy(repeat(12, (k) => [signs[k], signs[12 + k]]).flat(2), [12, 2, 3, 4]),
      T: npy([0.5, 2], [2]),
    }),
  },
  { parameters },
  { ...ising, ...swept },
);
const each = {
  samples: npz({
    X: npy(signs.flat(), [24, 3, 4]),
    T: npy(
      repeat(24, (k) => temperatureOf(k) + ((k % 12) - 5.5) / 100),
      [24],
      { type: "f8" },
    ),
  }),
};
for (const T of [2, [0, 1, 3]])
  reads(
    `a temperature for each sample, in the bins ${T}`,
    each,
    { parameters, bins: { T } },
    { ...ising, ...swept },
  );

const halves = (...names) =>
  Object.fromEntries(names.map((name, k) => [name, text(signs.slice(12 * k, 12 * k + 12))]));
reads("T0p5 in a file's name", halves("T0p5_a", "T2_a"), { path: "T{T}*" }, { ...ising, ...swept });
reads("T0_5 in a file's name", halves("T0_5.dat", "T2_0.dat"), { path: "T{T}.dat" }, { ...ising, ...swept });
reads(
  "hm1p5 in a file's name",
  halves("hm1p5", "h2"),
  { path: "h{h}" },
  { ...ising, points: [{ h: -1.5 }, { h: 2 }] },
);
reads(
  "temperatures in names that a * covers",
  halves("L4_T0.5.dat", "L4_T2.dat"),
  { path: "*.dat" },
  { ...ising, ...swept },
);
reads(
  "no parameters, when the study says so",
  halves("T0.5.dat", "T2.dat"),
  { path: "*.dat", parameters: {} },
  ising,
);

test("XY spins in three columns lie in the plane, on a lattice with three sublattices too", async (t) => {
  const planar = plain.map(([x, y]) => [x / Math.hypot(x, y), y / Math.hypot(x, y)]);
  const folder = folderWith(t, {
    flat: `Sx Sy Sz\n${text(planar.map((S) => [...S, 0]))}`,
    tilted: `Sx Sy Sz\n${text(plain)}`,
  });
  const read = (path) =>
    samplesOf({ lattice: { name: "kagome", size: 2 }, model: { spin: "xy" }, data: { path } }, folder);
  t.true(isSame((await read("flat")).spins, planar.flat()));
  await t.throwsAsync(read("tilted"), { message: /z is not 0/ });
});

test("rows in no order at all give each sample", async (t) => {
  const folder = folderWith(t, {
    samples: `run,step,site,Sx,Sy,Sz\n${text(shuffled(sites(({ S, k, site }) => [k >> 3, k % 8, site, ...S])), ",")}`,
  });
  const { spins } = await samplesOf({ lattice, data: { path: "samples" } }, folder);
  const ascending = (list) => list.toSorted((a, b) => a[0] - b[0]).flat();
  t.true(isSame(ascending(rowsOf(spins, 36)), ascending(samples.map((sample) => sample.flat()))));
});

test("a shot that equals the header 0,1,2 stays, and so does a first shot 0 1 2", async (t) => {
  const shots = repeat(216, (k) => [(k / 36) | 0, (((k / 6) | 0) + 1) % 6, (k + 2) % 6]);
  const folder = folderWith(t, {
    frame: text([[0, 1, 2], ...shots], ","),
    bare: text(shots),
    words: text(shots, ""),
  });
  for (const path of ["frame", "bare", "words"]) {
    const { spins } = await samplesOf(
      { lattice: { name: "chain", size: 3 }, data: { path, outcomes: "pauli6" } },
      folder,
    );
    t.deepEqual([spins.length, spins.slice(0, 9)], [216 * 9, [3, 0, 0, -3, 0, 0, 0, 3, 0]], path);
  }
});

test("a file longer than a block is read whole, from any place", async (t) => {
  const many = repeat(900, (k) => samples[k % 24].flat());
  const folder = folderWith(t, {
    samples: text(many.map((row, k) => [k % 2, ...row])).replaceAll("\n", "\r\n"),
  });
  const { spins } = await samplesOf(
    { lattice, data: { path: "samples", parameters: { T: "column 1" } } },
    folder,
  );
  t.true(
    isSame(
      spins,
      [0, 1].flatMap((T) => many.filter((_, k) => k % 2 === T).flat()),
    ),
  );
});

test("no row is passed over in silence", async (t) => {
  const wide = samples.map((sample) => sample.flat());
  const faults = [
    [`0.1234560.1234560.123456\n${text(plain)}`, /line 1: the numbers run into each other/],
    [text([wide[0].slice(1), ...wide.slice(1)]), /line 1: there are 35 values, and line 2 has 36/],
    [text(plain.with(30, ["lost", "this", "row"])), /line 31: "lost this row" is no row of numbers/],
    [
      frames((k) => `# T = ${k}\n`, plain).replace(/(\n.*){4}\n/, "$&# T = 9\n"),
      /row 5: T changes within a sample/,
      { parameters },
    ],
    [
      `site Sx Sy Sz\n${text(sites(({ S, k, site }) => [k === 3 && site === 2 ? 1 : site, ...S]))}`,
      /row 39: this sample does not list the 12 sites/,
    ],
    [`bits,count\n00110,7\n10110,9\n`, /how often each row occurred/],
    [text(wide), /neither beside this one nor beside the study/, { parameters: { T: { file: "lost" } } }],
  ];
  for (const [content, message, more] of faults)
    await t.throwsAsync(
      samplesOf({ lattice, data: { path: join(folderWith(t, { content }), "content"), ...more } }),
      { code: "data", message },
    );
  const folder = folderWith(t, halves("T1.dat", "T1_5.dat"));
  await t.throwsAsync(samplesOf({ lattice, model: ising, data: { path: "T{T}.dat" } }, folder), {
    message: /T1_5.dat matches/,
  });
});
