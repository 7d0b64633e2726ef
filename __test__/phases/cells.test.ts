import test from "ava";
import * as fc from "fast-check";
import { Cells } from "../../lib/phases/cells.ts";
import { Grid } from "../../lib/study/grid.ts";
import { sweepPoints } from "../../lib/study/sweep.ts";

/** All points after refining a diagram that is known in advance. */
function refined(sweep, levels, phaseAt) {
  const points = sweepPoints(sweep);
  const cells = new Cells(sweep, points);
  for (let round = 0; round < 2 * levels; round++)
    points.push(...cells.halve(levels, (some) => new Set(some.map((k) => phaseAt(points[k]))).size > 1));
  return points;
}

const unit = (count) => ({ from: 0, to: 1, count });
const nameOf = (point) =>
  Object.values(point)
    .map((x) => x.toFixed(9))
    .join();

test("a plane in up to three parameters is pinned down to the finest step, on the finest grid", (t) => {
  const tilts = fc.array(fc.double({ min: -0.3, max: 0.3, noNaN: true }), { maxLength: 2 });
  fc.assert(
    fc.property(tilts, fc.double({ min: 0.35, max: 0.65, noNaN: true }), (slopes, offset) => {
      const sweepOf = (count) =>
        Object.fromEntries(["a", "b", "c"].slice(0, slopes.length + 1).map((name) => [name, unit(count)]));
      const phaseAt = ({ a, b = 0.5, c = 0.5 }) =>
        a > offset + 1e-6 * Math.PI + (slopes[0] ?? 0) * (b - 0.5) + (slopes[1] ?? 0) * (c - 0.5);
      const [points, full] = [refined(sweepOf(4), 2, phaseAt), sweepPoints(sweepOf(13))];
      const [names, all] = [new Set(points.map(nameOf)), new Set(full.map(nameOf))];
      t.is(names.size, points.length);
      t.true([...names].every((name) => all.has(name)));
      const edge = full.filter((point) =>
        [-1, 1].some((side) => phaseAt({ ...point, a: point.a + side / 12 }) !== phaseAt(point)),
      );
      t.deepEqual(
        edge.filter((point) => !names.has(nameOf(point))),
        [],
      );
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("a thin phase that no stated point is in is found, and followed up to its triple point", (t) => {
  const phaseAt = ({ x, y }) =>
    y > 0.7 ? "hot" : Math.abs(x - 0.4) < 0.03 ? "thin" : x < 0.4 ? "left" : "right";
  const sweep = { x: unit(5), y: unit(5) };
  t.false(sweepPoints(sweep).map(phaseAt).includes("thin"));
  const points = refined(sweep, 4, phaseAt);
  t.is(new Set(points.filter((point) => phaseAt(point) === "thin").map(({ y }) => y)).size, 45);
  t.true(points.length < 65 ** 2 / 5);

  // An added row ends where its cells do, so no two neighbours on it skip a phase.
  const { lines } = new Grid(points, 25);
  const steps = lines.flatMap(({ points: row }) =>
    row.slice(1).map((k, before) => [row[before], k].map((own) => phaseAt(points[own])).join()),
  );
  t.false(steps.includes("left,right"));
});

test("a logarithmic range is halved geometrically, and expressions follow", (t) => {
  const sweep = { TK: { from: 1, to: 1e4, count: 5, scale: "log" }, T: "2 * TK + 1", J: 3 };
  t.deepEqual(
    refined(sweep, 1, ({ TK }) => TK > 50)
      .slice(5)
      .map(({ TK, T, J }) => [TK ** 2, T - 2 * TK, J].map((x) => Number(x.toFixed(6)))),
    [[1000, 1, 3]],
  );
});
