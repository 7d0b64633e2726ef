/** The logic of phases, on made-up traits. Nothing is sampled. */
import test from "ava";
import { clearestOf } from "../../lib/phases/compare.ts";
import { cutAtJumps } from "../../lib/phases/cuts.ts";
import { hierarchyOf } from "../../lib/phases/hierarchy.ts";
import { stepOf } from "../../lib/phases/jumps.ts";
import { crossovers, regionsOf } from "../../lib/phases/regions.ts";
import { Grid } from "../../lib/study/grid.ts";
import { generator, inContext, repeat } from "../helpers.ts";
import { comparison, order, point, sum } from "./traits.ts";

const [UNIFORM, NEEL, STRIPES] = [
  [0, 0],
  [0.5, 0.5],
  [0.5, 0],
];
const inRow = (count) => repeat(count, (x) => ({ x }));

/** A letter for each point of a row: its region's, in the order of their first points; "-" for none and "?" for undecided. */
function letters(...traits) {
  const { regions, undecided } = regionsOf(
    comparison,
    traits,
    new Grid(inRow(traits.length)).neighbours([...traits.keys()], []),
    repeat(traits.length - 2, (k) => [k, k + 1, k + 2]),
  );
  const sorted = regions.toSorted((a, b) => Math.min(...a) - Math.min(...b));
  return traits
    .map(
      (_, k) =>
        "ABCDE"[sorted.findIndex((members) => members.includes(k))] ?? (undecided.includes(k) ? "?" : "-"),
    )
    .join("");
}

const fading = (q, lengths, options) => lengths.map((length) => point(order(q, length, options)));

test("an order ends where ξ/L passes its line, however narrow the sweep", (t) => {
  t.is(letters(...fading(UNIFORM, [3, 0.9, 0.61, 0.59, 0.5, 0.3]), point()), "AAABBBB");
  t.is(letters(...fading(UNIFORM, [0.9, 0.7, 0.5, 0.45])), "AABB");
  t.is(letters(...fading(UNIFORM, [0.53, 0.53, 0.45, 0.2])), "AAAA");
  t.is(letters(...fading(UNIFORM, [0.61, 0.59])), "??");
  t.is(letters(...fading(UNIFORM, [0.62, 0.61, 0.5, 0.3]), point()), "??AAA");
  t.is(letters(...fading(UNIFORM, [0.7, 0.55, 0.7, 0.2, 0.7])), "AAABC");
});

test("a phase of one point stays, and equal phases that do not touch are two", (t) => {
  const [plateau, canted] = [point(order(NEEL, 5)), point(order(NEEL, 5), order(NEEL, 1, { axes: "xy" }))];
  t.is(letters(canted, canted, plateau, canted), "AABC");
});

test("the wave vector, the representation and the arms each make a phase", (t) => {
  t.is(letters(...[NEEL, STRIPES].flatMap((q) => fading(q, [2, 2]))), "AABB");
  t.is(letters(point(order(NEEL, 2)), point(order(NEEL, 2, { axes: "xy" }))), "AB");
  const q = [4 / 24, 1 / 24];
  t.is(
    letters(
      ...[
        [1, 1],
        [1, 2],
        [2, 3],
        [3, 3],
      ].map((arms) => point(order(q, 2, { arms }))),
    ),
    "AABB",
  );
  // Degenerate states of a pinned wave mix their arms.
  t.is(
    letters(
      ...[
        [1, 1],
        [2, 4],
        [1, 1],
      ].map((arms) => point(order(STRIPES, 2, { arms }))),
    ),
    "AAA",
  );
});

test("a wave vector drifts along its line, but does not jump to another or to a pinned point", (t) => {
  const spiral = (x, y) => point(order([x / 24, y / 24], 2));
  t.is(
    letters(spiral(0, 0), spiral(1, 1), spiral(4, 4), spiral(9, 9), spiral(12, 6), spiral(12, 12)),
    "ABBBCD",
  );
});

test("a point that mixes two phases joins neither, and does not tie them together", (t) => {
  const mixed = point(order(NEEL, 5, { share: 0.5 }), order(STRIPES, 5, { share: 0.5 }));
  t.is(letters(point(order(NEEL, 5)), mixed, mixed, point(order(STRIPES, 5))), "A--B");
  t.is(letters(point(order(NEEL, 5)), point(order(NEEL, 5, { share: 0.5 })), point()), "A-B");
});

test("a point of higher symmetry joins the one phase that it borders, and parts two", (t) => {
  const [axis, plane, isotropic] = [
    point(order(NEEL, 2)),
    point(order(NEEL, 2, { axes: "xy" })),
    point([3, 16], order(NEEL, 2, { axes: "xyz" })),
  ];
  t.is(letters(isotropic, plane, plane), "AAA");
  t.is(letters(plane, isotropic, axis), "A-B");
});

test("a weaker order makes a phase only where the spins are clearly disordered", (t) => {
  const nematic = (length) => point(order(UNIFORM, 2, { rank: 2 }), order(STRIPES, length));
  const stripes = point(order(STRIPES, 2), order(UNIFORM, 3, { rank: 2, isIndependent: false }));
  t.is(letters(stripes, nematic(0.5), point()), "AAB");
  t.is(letters(stripes, nematic(0.25), point()), "ABC");
});

test("constraints part liquids, fade through a crossover, and do not split an order", (t) => {
  const row = [0.05, 0.25, 0.4, 0.55].map((level) => point(sum(level)));
  t.is(letters(...row, point()), "AABBB");
  t.deepEqual(crossovers([...row, point()], [[0, 1, 2, 3, 4]]), [2, 3]);
  t.deepEqual(crossovers([...row, point()], [[2, 3, 4]]), []);
  t.is(letters(point(sum(0.1)), point(sum(0.1, [[Math.SQRT1_2, -Math.SQRT1_2]]))), "AB");
  t.is(letters(point(order(NEEL, 2), sum(0.1)), point(order(NEEL, 1))), "AA");
});

test("a row that closes on itself joins its ends", (t) => {
  const traits = [NEEL, STRIPES, STRIPES, NEEL].map((q) => point(order(q, 2)));
  const { regions } = regionsOf(
    comparison,
    traits,
    new Grid(inRow(4)).neighbours([0, 1, 2, 3], [[0, 3]]),
    [],
  );
  t.is(regions.length, 2);
});

test("a jump exceeds the susceptibilities of both sides and of free spins", (t) => {
  const { normal } = generator(1);
  const around = (mean, spread) => repeat(128, () => mean + spread * normal());
  const step = (change, spread, free, ...middles) =>
    stepOf({
      ends: [around(change, spread), around(0, spread)],
      random: around(0, free),
      middles,
      sites: 400,
    });
  t.deepEqual(
    [step(100, 1, 3), step(100, 8, 3), step(100, 1, 20), step(0.1, 0, 3)],
    ["jump", undefined, "steep", undefined],
  );
  t.deepEqual(
    [
      step(100, 1, 3, [...around(0, 1), ...around(100, 1)]),
      step(100, 1, 3, around(50, 15)),
      step(100, 1, 3, [...around(0, 1), 100]),
      step(100, 1, 3, around(15, 25)),
    ],
    ["jump", undefined, "jump", undefined],
  );
});

test("a line of jumps that ends is carried on by the Fiedler vector", async (t) => {
  const points = repeat(20, (k) => ({ h: k % 4, T: k >> 2 }));
  const all = [...points.keys()];
  const alike = { near: () => 1 };
  const parts = await inContext((context) =>
    cutAtJumps(
      context,
      all,
      [
        [1, 2],
        [5, 6],
      ],
      new Grid(points).neighbours(all, []),
      [alike],
    ),
  );
  t.deepEqual(parts.map((part) => [...new Set(part.map((k) => k % 4))]).toSorted(), [
    [0, 1],
    [2, 3],
  ]);
});

test("the hierarchy follows ρ, unless only the other side breaks a symmetry", (t) => {
  const verdicts = [{ a: "I", b: "II", rho: -1, findings: [{ phase: "I" }] }];
  t.deepEqual(hierarchyOf(verdicts, () => false).hierarchy, [["II", "I"]]);
  t.deepEqual(hierarchyOf(verdicts, (phase) => phase === "II").hierarchy, [["I", "II"]]);
  t.deepEqual(
    hierarchyOf(verdicts, () => true),
    { hierarchy: [], notComparable: [["I", "II"]] },
  );
});

test("an ordered point speaks for a phase only if most of its points are likely ordered", (t) => {
  const [ordered, marginal] = fading(NEEL, [2, 0.61]);
  t.is(clearestOf([marginal, marginal, ordered], [0, 1, 2]), 2);
  t.not(clearestOf([point(), point(), ordered], [0, 1, 2]), 2);
});
