import test from "ava";
import * as fc from "fast-check";
import { plain, withError } from "../../lib/core/digits.ts";
import * as m from "../../lib/core/numbers.ts";
import { firstZone } from "../../lib/experiment/zone.ts";
import { run } from "../../lib/index.ts";
import { CRYSTALS } from "../../lib/lattice/catalog.ts";
import { picturesOf } from "../../lib/report/figures/states.ts";
import { structureFactors } from "../../lib/report/figures/structure-factors.ts";
import { regionOf } from "../../lib/results/region.ts";
import { Stored } from "../../lib/store/outputs.ts";
import { heisenberg, near, scratch } from "../helpers.ts";

async function picturesFor(t, lattice, model, T) {
  const out = scratch(t);
  const results = await run({ lattice, model, sweep: { T }, sampling: { samples: 64 } }, { out });
  const [{ figure }] = await picturesOf(results, new Stored(out), results.phases[0]);
  const axes = results.space.lattice.size.length;
  const spins = figure.data.rows.map(([number, ...rest]) => ({
    number,
    at: rest.slice(0, axes),
    spin: rest.slice(axes),
  }));
  const [{ data }] = await structureFactors(results, new Stored(out));
  return { spins, factor: data.rows, cut: results.phases[0].structureFactor };
}

/** The cosines between the spins that lie this far apart. */
const cosinesAt = (spins, offset) =>
  spins.flatMap((a) =>
    spins
      .filter(({ at }) =>
        typeof offset === "number"
          ? Math.abs(m.norm(at.map((x, k) => x - a.at[k])) - offset) < 1e-3
          : m.isClose([at.map((x, k) => x - a.at[k])], [offset], 1e-3),
      )
      .map((b) => m.dot(m.normalized(a.spin), m.normalized(b.spin))),
  );

test("the 120° state and its peaks are drawn right from a cell of two sites", async (t) => {
  const lattice = {
    vectors: [
      [1, 0],
      [0, "sqrt(3)"],
    ],
    basis: [
      [0, 0],
      [0.5, 0.5],
    ],
    size: [12, 6],
  };
  const { spins, cut } = await picturesFor(t, lattice, { ...heisenberg, spin: "xy" }, 0.03);
  t.true(cosinesAt(spins, 1).length > 60);
  for (const cosine of cosinesAt(spins, 1)) near(t, cosine, -1 / 2, 0.05);
  // Half of the weight lies on each kind of corner, at 4π/3.
  t.is(cut.peaks.length, 6);
  for (const { q, value } of cut.peaks) {
    t.true(cut.zone.some((corner) => m.isClose([corner], [q], 1e-6)));
    near(t, m.norm(q), (4 * Math.PI) / 3, 1e-6);
    near(t, value, 72, 3);
  }
});

test("a helix in three dimensions turns by the angle of its couplings, and the plane holds its peak", async (t) => {
  const bond = (offset, J) => ({ from: 0, to: 0, offset, J });
  // cos q = −J₁ / 4 J₂, at 3/20 of a turn.
  const q = 0.3 * Math.PI;
  const exchange = [
    bond([1, 0, 0], -1),
    bond([2, 0, 0], 1 / (4 * Math.cos(q))),
    bond([0, 1, 0], -1),
    bond([0, 0, 1], -1),
  ];
  const { spins, cut } = await picturesFor(
    t,
    { name: "cubic", size: [20, 6, 6] },
    { spin: "xy", exchange },
    0.1,
  );
  t.true(cosinesAt(spins, [1, 0, 0]).length >= 24);
  for (const cosine of cosinesAt(spins, [1, 0, 0])) near(t, cosine, Math.cos(q), 0.05);
  for (const cosine of cosinesAt(spins, [0, 0, 1])) near(t, cosine, 1, 0.01);
  t.deepEqual(
    cut.peaks
      .map((peak) => m.apply(m.transpose(cut.axes), peak.q).map((x) => m.rounded(Math.abs(x) + 1) - 1))
      .map(([x, y, z]) => [Math.abs(x - q) < 1e-3, y, z]),
    [
      [true, 0, 0],
      [true, 0, 0],
    ],
  );
});

test("the numbered spins obey their constraint, and S(q) has the kagome liquid's zero and mean", async (t) => {
  const { spins, factor } = await picturesFor(t, { name: "kagome", size: 12 }, heisenberg, 0.02);
  const cluster = spins.filter(({ number }) => number);
  t.is(cluster.length, 3);
  t.true(m.norm(m.transpose(cluster.map(({ spin }) => spin)).map(m.sum)) < 0.6);
  t.true(factor.find(([x, y]) => x === 0 && y === 0)[2] < 0.02);
  near(t, m.mean(factor.map(([, , S]) => S)), 1, 0.25);
});

test("a zone has the area of the reciprocal cell, and fcc's cut the known corners", (t) => {
  const entry = fc.double({ min: -0.5, max: 0.5, noNaN: true });
  fc.assert(
    fc.property(entry, entry, (skew, stretch) => {
      const zone = firstZone(
        [
          [1, 0],
          [skew, 1.5 + stretch],
        ],
        m.identity(2),
      );
      const area = m.sum(zone.map(([x, y], k) => (zone.at(k - 1)[0] * y - zone.at(k - 1)[1] * x) / 2));
      return Math.abs(area * (1.5 + stretch) - 4 * Math.PI ** 2) < 1e-3;
    }),
    { seed: 1 },
  );
  // W = 2π (1, 1/2, 0) and its seven images.
  const corners = firstZone(CRYSTALS.fcc.vectors, m.identity(3).slice(0, 2));
  t.deepEqual(
    corners.map((q) => m.rounded(m.norm(q) / (2 * Math.PI))),
    Array(8).fill(1.118),
  );
});

test("a stated range holds no point of another phase", (t) => {
  const points = m.combinations([m.range(6), m.range(5)]).map(([T, h]) => ({ parameters: { T, h } }));
  fc.assert(
    fc.property(fc.subarray(m.range(30), { minLength: 1 }), (members) => {
      const text = regionOf(points, members);
      const boxes = [...text.matchAll(/T = (\d)(?: to (\d))?, h = (\d)(?: to (\d))?/g)];
      const inside = m.range(30).filter((k) => {
        const { T, h } = points[k].parameters;
        return boxes.some(([, a, b = a, c, d = c]) => T >= a && T <= b && h >= c && h <= d);
      });
      return (
        inside.every((k) => members.includes(k)) &&
        inside.length + Number(/(\d+) more/.exec(text)?.[1] ?? 0) === members.length
      );
    }),
    { seed: 1 },
  );
  t.is(
    regionOf(
      [0, 0.5, 1, 1.5, 2].map((phi) => ({ parameters: { phi } })),
      [4, 0, 1],
    ),
    "phi = 0 to 0.5 and phi = 2",
  );
});

test("digits follow the error, and no number has an e", (t) => {
  t.deepEqual(
    [
      [-1.89923, 0.00041],
      [123_456, 1234],
      [0.5, 0.0996],
      [-0.0004, 0.3],
    ].map(([mean, error]) => withError({ mean, error })),
    ["−1.89923 ± 0.00041", "123500 ± 1200", "0.50 ± 0.10", "0.00 ± 0.30"],
  );
  t.deepEqual(
    [10, 1e-7, -2.5e9, 0.1 + 0.2, 0].map((x) => plain(x)),
    ["10", "10⁻⁷", "−2.5×10⁹", "0.3", "0"],
  );
});
