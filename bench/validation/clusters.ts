/** A planted constraint on a cluster of 300 spins, which has 405 450 features at rank 2. */
import { cross, generator } from "../../__test__/helpers.ts";
import { range } from "../../lib/core/numbers.ts";
import { analyze, type SampleSet } from "../../lib/index.ts";
import { type Checks, equal, holds } from "./checks.ts";

const [CELLS, SPINS] = [96, 300];

export const clusterChecks: Checks = {
  "large-cluster": async () => {
    const random = generator(1);
    // In one class, three far-apart spins of each cell sum to zero.
    function cell(isConstrained: boolean): number[][] {
      const spins = range(SPINS).map(random.direction);
      if (!isConstrained) return spins;
      const [u, n] = random.frame();
      const v = cross(u, n);
      for (const [k, site] of [6, 141, 287].entries())
        spins[site] = u.map(
          (x, a) => x * Math.cos((2 * Math.PI * k) / 3) + v[a] * Math.sin((2 * Math.PI * k) / 3),
        );
      return spins;
    }
    function* samples(): Generator<SampleSet> {
      const spins = new Float32Array(50 * CELLS * SPINS * 3);
      for (const k of range(20)) {
        for (const index of range(50 * CELLS))
          cell(k % 2 === 1).forEach((spin, site) => spins.set(spin, 3 * (index * SPINS + site)));
        yield { parameters: { planted: k % 2 }, spins };
      }
    }
    const lattice = { name: "chain", size: CELLS * SPINS };
    const { probes } = await analyze(
      { lattice, probe: [{ cluster: [SPINS], rank: 2 }], phases: { P: { planted: 1 }, F: { planted: 0 } } },
      samples(),
    );
    equal(
      "the constraint",
      probes[0].pairs[0].findings.map(({ text }) => text),
      ["S₇ + S₁₄₂ + S₂₈₈ = 0"],
    );
    const peak = process.resourceUsage().maxRSS / 1e6;
    holds("within 4 GB", peak < 4, `${peak.toFixed(2)} GB`);
  },
};
