/** The gauge examples against the transitions that the method's authors give. */
import { analyze, type Results, type StudyInput } from "../../lib/index.ts";
import { type Checks, equal, example, namesOf, near } from "./checks.ts";

/** Two phases, the first order at `rank`, and the transition if it is known. */
async function polyhedral(name: string, study: StudyInput, rank: number, transition?: number): Promise<void> {
  const results = await analyze(study);
  equal(`${name}, phases`, results.phases.length, 2);
  const ordered = results.probes.filter(({ pairs }) => pairs.some(({ findings }) => findings.length > 0));
  equal(
    `${name}, ranks with a finding`,
    ordered.map((probe) => probe.rank),
    [rank],
  );
  console.log(
    `     ${results.phases[0].findings[0]?.text}; boundary at ${results.boundaries[0]?.value.toFixed(3)}`,
  );
  if (transition) near(`${name}, transition`, results.boundaries[0]?.value, transition, 0.05 * transition);
}

function variant(
  group: string,
  size: number,
  J: (string | number)[],
  middle: number,
  ranks: number[],
): StudyInput {
  return {
    lattice: { name: "cubic", size },
    model: { spin: "triad", gauge: { group, J } },
    sweep: { J: { from: middle - 0.6, to: middle + 0.6, count: 13 } },
    sampling: { samples: 500 },
    probe: ranks.map((rank) => ({ cluster: "site", rank })),
  };
}

/** Where the row with `fixed` at `value` crosses its first boundary. */
const crossing = ({ boundaries }: Results, fixed: string, value: number): number =>
  boundaries.find(({ at }) => at[fixed] === value)!.value;

export const gaugeChecks: Checks = {
  "gauge-td": () => polyhedral("Td", example("gauge-td"), 3, 2.29),
  "gauge-oh": () => polyhedral("Oh", example("gauge-oh"), 4, 3.29),
  "gauge-ih": () => polyhedral("Ih", example("gauge-ih"), 6),
  "gauge-th": () => polyhedral("Th", variant("Th", 8, ["J", "J", "J"], 2.3, [1, 2, 3, 4]), 4, 2.33),
  // The authors give 1.92 for this model, and 1.98 for the same model as the edge J1 = 0 of D2h.
  "gauge-dinfh": () => polyhedral("D∞h", variant("Dinfh", 12, [0, 0, "J"], 1.9, [1, 2]), 2, 1.98),
  "gauge-d2h": async () => {
    const results = await analyze(example("gauge-d2h"));
    equal(
      "D2h, phases",
      namesOf(results).map(({ length }) => length > 0),
      [true, true, false],
    );
    for (const { name, findings } of results.phases)
      console.log(`     ${name}: ${findings.map(({ text }) => text).join("; ")}`);
    for (const [fixed, value, known] of [
      ["J3", 0, 1.65],
      ["J1", 0, 1.98],
      ["J3", 3, 1.07],
    ] as const)
      near(`D2h, boundary at ${fixed} = ${value}`, crossing(results, fixed, value), known, 0.05 * known);
  },
};
