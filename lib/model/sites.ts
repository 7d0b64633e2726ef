/** What belongs to a single site: its frame, its spin's length, its g-tensor and its anisotropy. */
import { refuse } from "../core/errors.ts";
import * as m from "../core/numbers.ts";
import { type Image, orbitOf, siteBond } from "../lattice/classes.ts";
import type { Bond, Lattice } from "../lattice/lattice.ts";
import type { Parameters } from "../study/expression.ts";
import type { Study, Tensor } from "../study/schema.ts";
import { checkSublattice, type Space } from "../study/space.ts";
import { spread } from "./forms.ts";
import { componentsOf, framesOf } from "./frames.ts";
import { matrixOf } from "./tensors.ts";

type Model = Study["model"];

/** For each sublattice, the entry of its label or else of its element. */
function bySpecies<T>(key: string, { species, basis }: Lattice, table: Record<string, T>): T[] {
  if (!species) refuse(key, "the lattice has no species. Give one value, or add lattice.species.");
  const names = species.map((own) => own.toLowerCase().split(" ").toReversed());
  const entries = new Map(Object.entries(table).map(([name, value]) => [name.toLowerCase(), value]));
  const idle = Object.keys(table).find((name) => !names.flat().includes(name.toLowerCase()));
  if (idle)
    refuse(
      key,
      `no site is ${idle}. The species are ${[...new Set(species.flatMap((own) => own.split(" ")))].join(", ")}.`,
    );
  return basis.map(
    (_, b) =>
      entries.get(names[b].find((name) => entries.has(name)) ?? "") ??
      refuse(key, `give a value for ${species[b].split(" ")[0]} too`),
  );
}

interface Listed {
  sublattice: number;
  tensor: Tensor;
  symmetric?: boolean;
}

export class Sites {
  /** The components that the study's tensors have. With frames they are those of space. */
  readonly dimension: number;
  /** For each sublattice: its axes as rows, those of its spin's components, and S. */
  readonly frames: m.Matrix[];
  readonly components: m.Matrix[];
  readonly lengths: number[];
  readonly #lattice: Lattice;
  readonly #model: Model;
  readonly #orbits = new Map<string, Image[][]>();

  constructor({ lattice, dimension }: Space, model: Model) {
    const { frames, S = 1 } = model;
    [this.#lattice, this.#model, this.dimension] = [lattice, model, frames ? 3 : dimension];
    this.frames = frames ? framesOf(lattice, frames) : lattice.basis.map(() => m.identity(3));
    this.components = this.frames.map((frame) =>
      frames ? componentsOf(frame, dimension) : m.padded(m.identity(dimension)),
    );
    this.lengths = typeof S === "number" ? lattice.basis.map(() => S) : bySpecies("model.S", lattice, S);
  }

  /** The class of a bond. Without frames, Ising spins have no direction in space, and XY spins have one only in a layer's plane. */
  orbitOf(bond: Bond): Image[][] {
    return this.#orbits.getOrInsertComputed(JSON.stringify(bond), () => {
      const orbit = orbitOf(this.#lattice, bond);
      const isFlat = orbit.flat().every(({ spin }) => Math.abs(spin[2][2]) > 1 - 1e-9);
      if (this.dimension === 3 || (this.dimension === 2 && isFlat)) return orbit;
      return orbit.map((ways) => ways.map((way) => ({ ...way, spin: m.identity(3) })));
    });
  }

  /** From the frames of two sublattices to the crystal's axes. */
  fromLocal(matrix: m.Matrix, from: number, to: number): m.Matrix {
    return this.#model.frames ? m.times(m.transpose(this.frames[from]), matrix, this.frames[to]) : matrix;
  }

  /** From the crystal's axes and spins of length S, to the components of unit spins. */
  onUnitSpins(matrix: m.Matrix, from: number, to: number): m.Matrix {
    const own = this.#model.frames
      ? m.times(this.components[from], matrix, m.transpose(this.components[to]))
      : matrix;
    return m.scaled(own, this.lengths[from] * this.lengths[to]);
  }

  /** For each sublattice, the tensors that the entries give it, in the crystal's axes. They are stated in the local frames. */
  #tensors(key: string, entries: Listed[], matrixFor: (tensor: Tensor) => m.Matrix): m.Matrix[][] {
    const all = this.#lattice.basis.map((): m.Matrix[] => []);
    for (const { sublattice, tensor, symmetric } of entries) {
      checkSublattice(key, this.#lattice, sublattice);
      const own = this.fromLocal(matrixFor(tensor), sublattice, sublattice);
      const orbit = symmetric && this.orbitOf(siteBond(this.#lattice, sublattice));
      if (!orbit) all[sublattice].push(own);
      else
        for (const [k, image] of spread(key, own, orbit, true).entries())
          all[orbit[k][0].bond.from].push(image);
    }
    return all;
  }

  #everywhere(tensor: Tensor): Listed[] {
    return this.#lattice.basis.map((_, sublattice) => ({ sublattice, tensor }));
  }

  /** A, for each sublattice, in the crystal's axes. */
  anisotropyAt(point: Parameters): m.Matrix[] {
    const [key, table, { dimension }] = ["model.anisotropy", this.#model.anisotropy ?? [], this];
    const isList = (own: typeof table): own is Exclude<typeof table, Tensor> =>
      Array.isArray(own) && own.every((entry) => typeof entry === "object" && "A" in entry);
    const entries = isList(table)
      ? table.map(({ A, ...rest }) => ({ ...rest, tensor: A }))
      : this.#everywhere(table);
    const symmetric = (tensor: Tensor): m.Matrix => {
      // A number is the coefficient of the last component's square.
      const A = matrixOf(
        key,
        Array.isArray(tensor) ? tensor : m.range(dimension).map((a) => (a === dimension - 1 ? tensor : 0)),
        dimension,
        point,
      );
      return m.scaled(m.plus(A, m.transpose(A)), 0.5);
    };
    return this.#tensors(key, entries, symmetric).map((own) => own.reduce(m.plus, symmetric(0)));
  }

  /** For each sublattice, the matrix that takes the unit spin's components to its moment g S, in the crystal's axes. */
  momentsAt(point: Parameters): m.Matrix[] {
    const [key, { units, g = units ? 2 : 1 }] = ["model.g", this.#model];
    const isList = (own: typeof g): own is Extract<typeof g, { sublattice: number }[]> =>
      Array.isArray(own) && typeof own[0] === "object" && "g" in own[0];
    const entries = isList(g)
      ? g.map(({ g: tensor, ...rest }) => ({ ...rest, tensor }))
      : typeof g === "object" && !Array.isArray(g)
        ? bySpecies(key, this.#lattice, g).map((tensor, sublattice) => ({ sublattice, tensor }))
        : this.#everywhere(g);
    return this.#tensors(key, entries, (tensor) => matrixOf(key, tensor, this.dimension, point)).map(
      (own, b) => {
        if (own.length !== 1)
          refuse(
            key,
            `sublattice ${b} has ${own.length} g-tensors. Give it one, or add symmetric = true to an equivalent site's.`,
          );
        return m.scaled(m.times(own[0], m.transpose(this.components[b])), this.lengths[b]);
      },
    );
  }
}
