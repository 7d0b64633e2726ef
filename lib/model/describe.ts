import { siteCount } from "../lattice/lattice.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { bondsOf } from "./magnet.ts";

const written = (value: unknown): string => JSON.stringify(value).replaceAll('"', "").replaceAll(",", ", ");

export function describeLattice({ lattice, model }: Study, space: Space): string {
  const { size, periodic } = space.lattice;
  const spins = space.shots
    ? `measured sites, ${space.shots} shots to a sample`
    : { heisenberg: "Heisenberg spins", xy: "XY spins", ising: "Ising spins", triad: "triads" }[model.spin];
  const boundary = [...new Set(periodic)].length > 1 ? periodic : [periodic[0]];
  return `${lattice.name ?? "custom"} lattice, ${size.join(" × ")} cells, ${siteCount(space.lattice) - (space.lattice.empty?.length ?? 0)} ${spins}, ${boundary.map((is) => (is ? "periodic" : "open")).join(" × ")}`;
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
    model.field !== undefined && "− Σᵢ h·Sᵢ",
  ];
  const couplings = model.exchange.map((entry) => {
    const { neighbor, from = 0, to = 0, offset, J, D, biquadratic } = entry;
    const where = neighbor
      ? `neighbor ${neighbor} (${bondsOf("", lattice, entry).length} bonds per cell)`
      : `bond ${from} → ${to} ${written(offset ?? lattice.size.map(() => 0))}`;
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
    ...(model.field === undefined ? [] : [`h = ${written(model.field)}`]),
  ];
}
