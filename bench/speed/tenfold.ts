/** Each ability on a study of the usual size, and on one of about ten times that. None has probes or phases. */
import { join } from "node:path";
import { analyze, type StudyInput } from "../../lib/index.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import {
  type Benchmarks,
  command,
  emptied,
  exampleText,
  ROOT,
  row,
  studyFile,
  table,
  timed,
} from "./harness.ts";

const span = (from: number, to: number, count = 8) => ({ from, to, count });
const nearest = (spin: string, J: number | number[]) => ({ spin, exchange: [{ neighbor: 1, J }] });
const sampling = { samples: 256 };

/** The usual and the large value, and the study for either. */
type Case = [values: number[], study: (value: number) => StudyInput | Promise<StudyInput>];

const CASES: Record<string, Case> = {
  "easy-axis honeycomb, edge": [
    [12, 38],
    (size) => ({
      lattice: { name: "honeycomb", size },
      model: nearest("heisenberg", [1, 1, 1.5]),
      sweep: { T: span(0.2, 1.6) },
      sampling,
    }),
  ],
  "cubic helix, edge": [
    [6, 13],
    (size) => ({
      lattice: { name: "cubic", size: [size, size, size] },
      model: {
        exchange: [
          { neighbor: 1, J: -1 },
          { from: 0, to: 0, offset: [0, 0, 2], J: 0.5 },
        ],
      },
      sweep: { T: span(0.2, 2.3) },
      sampling,
    }),
  ],
  "triangular Ising with clusters, edge": [
    [48, 152],
    (size) => ({
      lattice: { name: "triangular", size },
      model: nearest("ising", -1),
      sweep: { T: span(3, 4.4) },
      sampling,
    }),
  ],
  "pyrochlore ice with loops, edge": [
    [4, 9],
    (size) => ({
      lattice: { name: "pyrochlore", size },
      model: nearest("ising", 1),
      sweep: { T: { ...span(0.1, 20), scale: "log" } },
      sampling,
    }),
  ],
  "first-order fcc Ising, edge": [
    [8, 18],
    (size) => ({
      lattice: { name: "fcc", size },
      model: nearest("ising", 1),
      sweep: { T: span(1.4, 2.1) },
      sampling,
    }),
  ],
  "Ising in a field from 6 × 6 points, `levels`": [
    [1, 4],
    (levels) => ({
      lattice: { name: "square", size: 12 },
      model: { ...nearest("ising", 1), field: "h" },
      sweep: { T: span(0.5, 3, 6), h: span(0.2, 5.2, 6) },
      sampling,
      refine: { levels },
    }),
  ],
  "honeycomb Ising, the largest of `sizes`": [
    [24, 76],
    (edge) => ({
      lattice: { name: "honeycomb", size: 12 },
      model: nearest("ising", -1),
      sweep: { T: span(1, 2.4) },
      sampling,
      refine: { sizes: [edge / 4, edge / 2, edge], effort: 0.1 },
    }),
  ],
  "files of triangular XY spins, samples at a point": [
    [500, 5000],
    async (samples) => {
      const [lattice, path] = [{ name: "triangular", size: 24 }, emptied("samples")];
      const source = {
        lattice,
        model: nearest("xy", 1),
        sweep: { T: span(0.2, 1.6) },
        sampling: { samples },
      };
      await command("sample", studyFile(source), "--out", path);
      return { lattice, model: { spin: "xy" }, data: { path } };
    },
  ],
  "Er₂Ti₂O₇ from its CIF, edge": [
    [3, 6],
    (size) => ({
      lattice: { cif: join(ROOT, "examples/er2ti2o7.cif"), atoms: ["Er"], size },
      model: parseStudy(exampleText("er2ti2o7")).model,
      sweep: { T: span(0.2, 0.9), B: 0.5 },
      sampling,
    }),
  ],
};

export const tenfoldBenchmarks: Benchmarks = {
  async tenfold() {
    table(
      "study",
      "",
      "library, s",
      "command line, s",
      "peak MB",
      "",
      "library, s",
      "command line, s",
      "peak MB",
    );
    for (const [name, [values, studyOf]] of Object.entries(CASES)) {
      const cells: number[] = [];
      for (const value of values) {
        const study = await studyOf(value);
        const { seconds, megabytes } = await command("run", studyFile(study), "--out", emptied("run"));
        cells.push(value, await timed(() => analyze(study)), seconds, megabytes);
      }
      row(name, ...cells);
    }
  },
};
