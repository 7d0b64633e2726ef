/** The error bars of printed coefficients, against planted orders and constraints. */
import { planted } from "../../__test__/formulas/plant.ts";
import { generator } from "../../__test__/helpers.ts";
import { range } from "../../lib/core/numbers.ts";
import { type Checks, equal, holds } from "./checks.ts";

export const coefficientChecks: Checks = {
  coefficients: async () => {
    const random = generator(Number(process.env.SEED ?? 1));
    const terms: Record<"coefficient" | "measured" | "error" | "truth", number>[] = [];
    const lost: string[] = [];
    for (const k of range(200)) {
      const [rank, isMagnetised] = [k % 5, k % 3 === 0];
      const found = await planted(random, rank, isMagnetised);
      if (found) terms.push(...found);
      else lost.push(`${k}: rank ${rank}${isMagnetised ? ", magnetised" : ""}`);
    }
    equal("cases that were not found", lost, []);
    const covered =
      terms.filter(({ measured, truth, error }) => Math.abs(measured - truth) <= 1.96 * error).length /
      terms.length;
    holds(
      `90 to 99% of ${terms.length} intervals hold the truth`,
      covered >= 0.9 && covered <= 0.99,
      covered.toFixed(3),
    );
    equal(
      "coefficients snapped by more than three errors",
      terms.filter(({ coefficient, measured, error }) => Math.abs(coefficient - measured) > 3 * error + 1e-9),
      [],
    );
  },
};
