import { classesOf, orbitOf } from "../lattice/classes.ts";
import { spinCount } from "../lattice/lattice.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { bondsOf } from "./exchange.ts";

const written = (value: unknown): string =>
  JSON.stringify(value).replaceAll('":', " = ").replaceAll('"', "").replaceAll(",", ", ");

export function describeLattice({ lattice, model }: Study, space: Space): string {
  const { size, periodic } = space.lattice;
  const spins = space.shots
    ? `measured sites, ${space.shots} shots to a sample`
    : { heisenberg: "Heisenberg spins", xy: "XY spins", ising: "Ising spins", triad: "triads" }[model.spin];
  const boundary = [...new Set(periodic)].length > 1 ? periodic : [periodic[0]];
  return `${lattice.title ?? lattice.name ?? "custom"} lattice, ${size.join(" × ")} cells, ${spinCount(space.lattice)} ${spins}, ${boundary.map((is) => (is ? "periodic" : "open")).join(" × ")}`;
}

/** The Hamiltonian with its signs and its bond counting, and then each coupling, a line each. */
export function describeHamiltonian({ model }: Study, { lattice }: Space): string[] {
  if (model.gauge)
    return [
      `H = −Σ_bonds Tr(Rᵢᵀ J Uᵢⱼ Rⱼ)   (each bond once; U in ${model.gauge.group})`,
      `J = ${written(model.gauge.J)}`,
    ];
  const has = (key: "J" | "D" | "biquadratic"): boolean =>
    model.exchange.some((entry) => entry[key] !== undefined);
  const pairs = [has("J") && "Sᵢ·J·Sⱼ", has("D") && "D·(Sᵢ×Sⱼ)", has("biquadratic") && "K (Sᵢ·Sⱼ)²"].filter(
    Boolean,
  );
  const terms = [
    pairs.length && `Σ_bonds ${pairs.length > 1 ? `[${pairs.join(" + ")}]` : pairs}`,
    model.anisotropy !== undefined && "+ Σᵢ Sᵢ·A·Sᵢ",
    model.dipolar &&
      `+ ${model.dipolar === true ? "" : `(${model.dipolar}) `}μ₀ Σ_pairs [μᵢ·μⱼ − 3 (μᵢ·r̂)(μⱼ·r̂)] / 4π r³`,
    model.field !== undefined &&
      (model.units ? "− Σᵢ μ_B B·g·Sᵢ" : model.g === undefined ? "− Σᵢ h·Sᵢ" : "− Σᵢ h·g·Sᵢ"),
  ];
  const couplings = model.exchange.map((entry) => {
    const { neighbor, from = 0, to = 0, offset, J, D, biquadratic, symmetric, local } = entry;
    const bonds = bondsOf("", lattice, entry);
    const classes = typeof neighbor === "number" ? classesOf(lattice, neighbor) : [];
    const count = `${symmetric ? orbitOf(lattice, bonds[0]).length : bonds.length} bonds per cell${classes.length > 1 ? `, of the inequivalent classes ${classes.map(({ name }) => name).join(", ")}` : ""}`;
    const bond = `bond ${from} → ${to} ${written(offset ?? lattice.size.map(() => 0))}`;
    const where =
      (neighbor ? `neighbor ${neighbor} (${count})` : symmetric ? `${bond} and its class (${count})` : bond) +
      (local ? ", in the local frames" : "");
    const values = Object.entries({ J, D, K: biquadratic }).filter(([, value]) => value !== undefined);
    return `${where}: ${values.map(([name, value]) => `${name} = ${written(value)}`).join(", ")}`;
  });
  const anisotropy =
    typeof model.anisotropy === "object"
      ? written(model.anisotropy)
      : `${model.anisotropy} on the last component`;
  return [
    `H = ${terms.filter(Boolean).join(" ").replace(/^\+ /, "") || 0}   (each bond once; J > 0 is antiferromagnetic)`,
    ...couplings,
    ...(model.anisotropy === undefined ? [] : [`A = ${anisotropy}`]),
    ...(model.field === undefined ? [] : [`${model.units ? "B" : "h"} = ${written(model.field)}`]),
    ...(model.S === undefined ? [] : [`|S| = ${written(model.S)}`]),
    ...(model.g === undefined && !model.units
      ? []
      : [`g = ${written(model.g ?? 2)}; S points along the moment`]),
    ...(model.dipolar
      ? [
          `μ = g S${model.units ? " μ_B, and r is in ångström" : ", and μ₀ = 1"}; Ewald sums, with no surface term`,
        ]
      : []),
    ...(model.frames ? ["Spins, formulas and |m| are in the components of each site's local frame."] : []),
    ...(model.units ? [`Energies are in ${model.units}, T in K, and B in tesla.`] : []),
  ];
}
