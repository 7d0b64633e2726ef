/** The examples at full size, unaided. */
import { analyze, type Results } from "../../lib/index.ts";
import { type Checks, equal, example, holds, namesOf, near } from "./checks.ts";

async function kagome(name: string, otherSize: number): Promise<void> {
  const study = { ...example(name), phases: undefined };
  const variants = [1, 2, 3].map((seed) => ({ ...study, sampling: { seed } }));
  for (const variant of [...variants, { ...variants[0], lattice: { name: "kagome", size: otherSize } }]) {
    const results = await analyze(variant);
    const what = `${name}, size ${variant.lattice.size}, seed ${variant.sampling.seed}`;
    equal(what, namesOf(results), [
      ["quadrupolar order", "octupolar order", "local constraint"],
      ["local constraint"],
      [],
    ]);
    equal(`${what}, hierarchy`, results.hierarchy, [
      ["III", "II"],
      ["II", "I"],
    ]);
  }
}

const having = ({ phases }: Results, text: string): string | undefined =>
  phases.find(({ findings }) => findings[0]?.text.startsWith(text))?.name;

export const phaseChecks: Checks = {
  kagome: () => kagome("kagome", 12),
  "kagome-paper": () => kagome("kagome-paper", 24),
  "kagome-sqrt3": async () => {
    for (const { name, pairs } of (await analyze(example("kagome-sqrt3"))).probes)
      equal(name, pairs[0].findings[0]?.wave?.supercell, "√3 × √3");
  },
  xxz: async () => {
    const results = await analyze(example("xxz-pyrochlore"));
    const [order, ice, liquid] = ["M = ⟨Sˣʸ⟩", "Sᶻ₁ + Sᶻ₂ + Sᶻ₃ + Sᶻ₄ = 0", "Sˣ₁ + Sˣ₂ + Sˣ₃ + Sˣ₄ = 0"].map(
      (text) => having(results, text),
    );
    holds(
      "easy-plane order, spin ice and easy-plane liquid",
      new Set([order, ice, liquid, undefined]).size === 4,
      namesOf(results),
    );
    const coldest = (from?: string, to?: string): number =>
      results.boundaries.find(({ phases, at }) => phases[0] === from && phases[1] === to && at.T === 0.01)!
        .value;
    near("ice | order", coldest(ice, order), 1 / 6, 0.025);
    // At its cold end the liquid turns nematic (Phys. Rev. B 100, 174408).
    const nematic = having(results, "Q = ⟨Sˣʸ⊗Sˣʸ⟩");
    holds("an easy-plane nematic", nematic !== undefined, nematic ?? "none");
    // At T = 0.01 the Heisenberg liquid of J± = −1/2 still reaches −0.475, so the ground states need a colder row.
    const sweep = { Jpm: [-0.575, -0.525, -0.475, -0.425], T: 0.003 };
    const cold = await analyze({ ...example("xxz-pyrochlore"), sweep });
    equal(
      "cold phases",
      cold.phases.map(({ character }) => character),
      ["nematic", "spin liquid"],
    );
    near("nematic | ice", cold.boundaries[0].value, -0.5, 0.025);
  },
};
