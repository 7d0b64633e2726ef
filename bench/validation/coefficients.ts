/** The error bars of printed coefficients, against planted orders and constraints. */
import { planted } from "../../__test__/formulas/plant.ts";
import { generator } from "../../__test__/helpers.ts";
import { range } from "../../lib/core/numbers.ts";
import { type Checks, equal, holds } from "./checks.ts";

export const coefficientChecks: Checks = {
  coefficients: async () => {
    const random = generator(Number(process.env.SEED ?? 1));
    const cases: (Awaited<ReturnType<typeof planted>> & { isMagnetised: boolean })[] = [];
    for (const k of range(200))
      cases.push({ ...(await planted(random, k % 5, k % 3 === 0)), isMagnetised: k % 3 === 0 });
    // A machine needs no more than the magnetisation to tell a phase from random spins.
    const routes = {
      phases: cases.map(({ phase }) => phase),
      machines: cases.flatMap(({ machine, isMagnetised }) => (isMagnetised ? [] : [machine])),
    };
    for (const [route, found] of Object.entries(routes)) {
      const terms: Record<"coefficient" | "measured" | "error" | "truth", number>[] = found.flat();
      const whole = found.filter(({ length }) => length === 2).length;
      // Of a weak order among the 495 features of rank 4, a machine says nothing.
      if (route === "phases") equal("phases, cases found", whole, found.length);
      else console.log(`     machines, cases found: ${whole} of ${found.length}`);
      const covered =
        terms.filter(({ measured, truth, error }) => Math.abs(measured - truth) <= 1.96 * error).length /
        terms.length;
      holds(
        `${route}, 90 to 99% of ${terms.length} intervals hold the truth`,
        covered >= 0.9 && covered <= 0.99,
        covered.toFixed(3),
      );
      const snapped = terms.filter(
        ({ coefficient, measured, error }) => Math.abs(coefficient - measured) > 3 * error + 1e-9,
      );
      equal(`${route}, snapped by more than three errors`, snapped, []);
    }
  },
};
