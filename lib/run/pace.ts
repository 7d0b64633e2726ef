/** How fast this machine is, from a few milliseconds of sweeps. */
import { Context } from "../core/context.ts";
import { modelOf } from "../model/model.ts";
import { Chains } from "../sampling/chains.ts";
import { LANES } from "../sampling/lanes.ts";
import { parseStudy } from "../study/parse.ts";
import { spaceOf } from "../study/space.ts";

const [SITES, STEPS, TRIES] = [256, 128, 4];

let measured: Promise<number> | undefined;

/** The seconds that one core takes for a step of one Heisenberg spin. */
export function pace(): Promise<number> {
  return (measured ??= new Context({ threads: 1 }).run(async (context) => {
    const study = parseStudy({
      lattice: { name: "chain", size: SITES },
      model: { exchange: [{ neighbor: 1, J: 1 }] },
    });
    const chains = Chains.of(context, modelOf(spaceOf(study), study.model)({}), LANES);
    const [state, times] = [await chains.hotStart("pace"), [] as number[]];
    while (times.length < TRIES) {
      const start = performance.now();
      await chains.cool(["pace"], state, 1, STEPS, 1);
      times.push((performance.now() - start) / 1000);
    }
    return Math.min(...times) / (SITES * LANES * STEPS);
  }));
}
