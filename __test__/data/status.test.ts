/** The table that `tksvm status FILE` prints reads the file when it is pasted. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import h5wasm from "h5wasm/node";
import { parse } from "smol-toml";
import { inspect } from "../../lib/data/inspect.ts";
import { cli, fixture, generator, repeat, scratch } from "../helpers.ts";
import { folderWith, isSame, samplesOf } from "./reading.ts";
import { npy, npz, text } from "./writers.ts";

const tableFor = async (path) => parse((await inspect(path)).data).data;

test("for every fixture", async (t) => {
  const names = readdirSync(fixture("formats")).filter((name) => !/\.(?:py|f32)$/.test(name));
  for (const name of names) {
    const data = await tableFor(fixture(`formats/${name}`));
    const lattice = name.startsWith("spirit")
      ? { name: "cubic", size: 6 }
      : { name: "honeycomb", size: [4, 2] };
    const spin = { xy_angles: "xy" }[data.spins] ?? "heisenberg";
    const { points } = await samplesOf({ lattice, model: { spin }, data });
    const expected = name.startsWith("spirit") ? 8 : /^(?:julia|sites)-/.test(name) ? 1 : 2;
    t.is(points.length, expected, name);
  }
  t.true(names.length > 30);
});

test("the command lists the arrays, and all that follows [data] is TOML", async (t) => {
  const { stdout } = await cli(["status", fixture("formats/matlab.mat")]);
  t.regex(stdout, /spins +float32 +\(3, 16, 20\)/);
  t.notRegex(stdout, /#refs#|name/);
  t.like(parse(stdout.slice(stdout.indexOf("[data]"))).data, { spins: "spins", parameters: { T: "T" } });
});

const { uniform, direction } = generator(5);
const signs = repeat(64, () => repeat(16, () => (uniform() < 0.5 ? 1 : -1)));
const temperatureOf = (k) => [1.2, 1.6, 5, 8][k >> 4];
const POINTS = [1.2, 1.6, 5, 8].map((T) => ({ T }));
const column = (at) => npy(repeat(64, at), [64], { type: "f8" });
const X = npy(signs.flat(), [64, 4, 4], { type: "i1" });

async function pasted(t, path, points, spins = signs.flat()) {
  const data = await tableFor(path);
  const read = await samplesOf({
    lattice: { name: "square", size: 4 },
    model: { spin: spins.length > 1024 ? "heisenberg" : "ising" },
    data,
  });
  t.deepEqual(read.points, points, JSON.stringify(data));
  t.true(isSame(read.spins, spins));
  return data;
}
const vectors = repeat(1024, direction);
const siteRow = (k) => [(k >> 2) % 4, k % 4];
/** The row of the k-th site when y runs fastest. */
const turned = (k) => k - (k % 16) + 4 * (k % 4) + ((k >> 2) % 4);

const FILES = {
  "observables and a label are no parameters": [
    npz({
      X,
      E: column((k) => -(k % 7)),
      order: column((k) => k / 64),
      label: column((k) => Number(k >= 32)),
      temps: column(temperatureOf),
      L: npy([4], []),
    }),
    POINTS,
  ],
  "a label alone is one": [npz({ X, y: column((k) => Number(k >= 32)) }), [{ y: 0 }, { y: 1 }]],
  "a second parameter with any name": [
    npz({
      X,
      T: column((k) => 1 + (k >> 5)),
      "Jz/J": column((k) => (k >> 4) % 2),
      Delta: column((k) => (k >> 4) % 2),
    }),
    [1, 2].flatMap((T) => [0, 1].map((Delta) => ({ T, Delta }))),
  ],
  "a temperature for each sample gets bins": [
    npz({ X, T: column((k) => (k < 32 ? 1 : 3) + ((k % 32) - 15.5) / 100) }),
    [{ T: 1 }, { T: 3 }],
  ],
  "a last column that is no spin": [
    npy(
      signs.flatMap((row, k) => [...row, temperatureOf(k)]),
      [64, 17],
      { type: "f8" },
    ),
    POINTS,
  ],
  "a column named spin": [
    `x,y,spin\n${text(
      repeat(1024, (k) => [...siteRow(k), signs.flat()[turned(k)]]),
      ",",
    )}`,
    [{}],
  ],
  "a number, a position and a spin, without names": [
    text(repeat(1024, (k) => [k % 16, ...siteRow(k), 0, ...vectors[turned(k)]])),
    [{}],
    vectors.flat(),
  ],
  "headings that change": [
    signs.map((row, k) => `# step = ${k}, T = ${temperatureOf(k)}\n${row.join(" ")}\n`).join(""),
    POINTS,
  ],
};
for (const [title, [content, points, spins]] of Object.entries(FILES))
  test(title, (t) => pasted(t, join(folderWith(t, { content }), "content"), points, spins));

test("files and groups of one series become a pattern", async (t) => {
  const parts = repeat(4, (k) => signs.slice(16 * k, 16 * k + 16));
  const folder = folderWith(
    t,
    Object.fromEntries(
      parts.map((rows, k) => [`L4_T${String(POINTS[k].T).replace(".", "p")}.txt`, text(rows)]),
    ),
  );
  t.is((await pasted(t, join(folder, "L4_T5.txt"), POINTS)).path, join(folder, "L4_T{T}.txt"));

  await h5wasm.ready;
  for (const [nameOf, pattern] of [
    [(k) => `T${POINTS[k].T}`, "T{T}/spins"],
    [(k) => `T_${k}`, "T_*/spins"],
  ]) {
    const path = join(scratch(t), "groups.h5");
    const file = new h5wasm.File(path, "w");
    for (const [k, rows] of parts.entries()) {
      const group = file.create_group(nameOf(k));
      group.create_dataset({ name: "spins", data: Int8Array.from(rows.flat()), shape: [16, 4, 4] });
      for (const [name, value] of Object.entries({ T: POINTS[k].T, rate: k / 7, seed: k }))
        group.create_attribute(name, value, [], "<d");
    }
    file.close();
    t.is((await pasted(t, path, POINTS)).spins, pattern);
  }
});

test("it asks what whole numbers stand for", async (t) => {
  const folder = folderWith(t, { shots: text(repeat(50, (k) => [k % 6, (k * k) % 5, 5 - (k % 6), k % 4])) });
  t.regex((await inspect(join(folder, "shots"))).data, /# outcomes = "pauli6".*\n# clock = 6/);
});
