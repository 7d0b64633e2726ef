import test from "ava";
import { confirmed } from "../../lib/description/machines.ts";

const constraint = (text, coefficients) => ({
  kind: "constraint",
  text,
  latex: text,
  rank: 1,
  spins: 2,
  combinations: [coefficients.map((coefficient, spin) => ({ coefficient, spins: [spin] }))],
});

test("a machine's γ goes to the sum of its cluster, and to no other constraint on as many spins", (t) => {
  const [sum, difference] = [constraint("S₁ + S₂ = 0", [1, 1]), constraint("S₁ − S₂ = 0", [1, -1])];
  const probed = [{ probe: { name: "bond-2", spins: 2 }, finding: { ...sum, gamma: -1 } }];
  t.deepEqual(
    confirmed([sum, difference], probed).map(({ gamma }) => gamma),
    [-1, undefined],
  );
});
