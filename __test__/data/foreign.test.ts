/** Files of other programs that may not be copied here. They are read from TKSVM_DATA, or ../shared/data. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { analyze, computeFeatures } from "../../lib/index.ts";
import { dot, example, near, root } from "../helpers.ts";
import { samplesOf } from "./reading.ts";

const folder = process.env.TKSVM_DATA ?? join(root, "../shared/data");
const withFiles = existsSync(folder) ? test : test.skip;

withFiles("the authors' clone file gives their three biases", async (t) => {
  const { points, probes } = await analyze({
    lattice: { name: "kagome", size: 4 },
    data: { path: join(folder, "kagome-L4.clone.h5") },
    probe: [{ cluster: "cell", rank: 2 }],
    phases: { cold: { T: 0.001 }, warm: { T: 0.1 }, hot: { T: 100 } },
  });
  t.deepEqual(
    points.map(({ parameters, samples }) => [parameters.T, samples]),
    [
      [0.001, 40],
      [0.1, 40],
      [100, 40],
    ],
  );
  const biases = probes[0].pairs.filter(({ b }) => b !== "Tinf").map(({ rho }) => Math.abs(rho));
  [7.90117, 0.949023, 0.927198].forEach((theirs, k) => near(t, biases[k] / theirs, 1, 2e-3));
});

withFiles("an Ising array has its mean |m|", async (t) => {
  const study = {
    lattice: { name: "square", size: 4 },
    model: { spin: "ising" },
    data: { path: join(folder, "ising_4x4_5000.npy") },
    probe: [{ cluster: "site", rank: 1 }],
  };
  const [{ values, rows }] = (await computeFeatures(study)).probes;
  t.is(rows[0].length, 5000);
  near(t, rows[0].reduce((total, row) => total + Math.abs(values[row]), 0) / 5000, 0.433, 5e-4);
});

withFiles("OVF files of mumax and OOMMF read as one sample each", async (t) => {
  for (const [name, size] of [
    ["mumax-bin4-linux.ovf", [128, 32, 1]],
    ["ovf2-bin8_different-case.ovf", [25, 25, 6]],
  ]) {
    const { spins } = await samplesOf({
      lattice: { name: "cubic", size },
      data: { path: join(folder, name) },
    });
    near(t, dot(spins, spins), size[0] * size[1] * size[2], 0.01);
  }
});

withFiles("the trapped ions have two phases that meet at g = 0", async (t) => {
  const study = example("trapped-ions");
  const { phases, boundaries, points } = await analyze({
    ...study,
    data: { ...study.data, path: join(folder, study.data.path) },
  });
  t.is(phases.length, 2);
  near(t, boundaries[0].value, 0, 0.05);
  const leading = (point) => phases.find(({ name }) => name === point.phase).findings[0].text;
  t.regex(leading(points[0]), /^O = ⟨−ZXZ/);
  t.is(leading(points.at(-1)), "O = ⟨X⟩");
});
