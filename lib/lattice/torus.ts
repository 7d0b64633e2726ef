/**
 * A finite lattice as a periodic grid of primitive cells, which a Fourier transform needs. Wave vectors
 * are in units of the primitive reciprocal vectors.
 */
import * as m from "../core/numbers.ts";
import { isEmpty, type Lattice, type Site, fillingOf, siteCount, thinAxes } from "./lattice.ts";
import type { Primitive } from "./primitive.ts";

/** Brings a matrix of whole numbers to U A V = D, which is diagonal, by Euclid's algorithm. Returns D and V. */
function diagonalised(matrix: m.Matrix): { shape: number[]; V: m.Matrix } {
  const [A, V] = [matrix.map((row) => [...row]), m.identity(matrix.length)];
  for (const k of A.keys())
    while (A.some((row, j) => j > k && (row[k] !== 0 || A[k][j] !== 0)))
      for (let j = k + 1; j < A.length; j++) {
        while (A[j][k] !== 0) {
          const times = A[k][k] === 0 ? 0 : Math.trunc(A[j][k] / A[k][k]);
          A[j] = A[j].map((x, column) => x - times * A[k][column]);
          if (A[j][k] !== 0) [A[j], A[k]] = [A[k], A[j]];
        }
        while (A[k][j] !== 0) {
          const times = A[k][k] === 0 ? 0 : Math.trunc(A[k][j] / A[k][k]);
          for (const row of [...A, ...V]) row[j] -= times * row[k];
          if (A[k][j] !== 0) for (const row of [...A, ...V]) [row[j], row[k]] = [row[k], row[j]];
        }
      }
  return { shape: A.map((row, k) => Math.abs(row[k])), V };
}

/** The greatest common divisor. */
const divisor = (a: number, b: number): number => (b === 0 ? Math.abs(a) : divisor(b, a % b));

export class Torus {
  readonly primitive: Primitive;
  /** The first axis runs fastest, among cells and among wave vectors. */
  readonly shape: number[];
  readonly cells: number;
  /** Three numbers for each cell, none negative. */
  readonly coordinates: Uint32Array;
  /** From a wave vector of the grid to those around it, one of each two opposite steps. */
  readonly steps: number[][];
  /** The ways to cut it into three or more dense layers: their normal in reciprocal vectors, and their number. */
  readonly layers: { normal: number[]; count: number }[];
  /** The share of the sites that hold a spin. */
  readonly filling: number;
  readonly #lattice: Lattice;
  /** The edges of the sample, in primitive vectors. */
  readonly #edges: m.Matrix;
  readonly #periodic: boolean[];
  readonly #formFactors = new Map<string, number>();
  readonly #V: m.Matrix;
  readonly #inverseV: m.Matrix;
  readonly #reciprocal: m.Matrix;
  /** The grid's step along each edge. */
  readonly edgeSteps: m.Matrix;
  /** The grid's step along each open edge. As a form, it counts how often a displacement crosses that edge. */
  readonly openSteps: m.Matrix;
  /** The site of each cell and primitive sublattice, and the cell of each site. */
  readonly #sites: Int32Array;
  readonly #positions: Int32Array;
  readonly #places = new Map<string, Int32Array>();
  readonly #waves: Record<number, number[]> = {};
  readonly #opposites: Record<number, number> = {};
  readonly #around: Record<number, number[][]> = {};
  #lengths?: Float32Array;

  constructor(lattice: Lattice, primitive: Primitive) {
    const { size, basis, periodic } = lattice;
    const [axes, sublattices] = [size.length, primitive.lattice.basis.length];
    [this.primitive, this.#lattice, this.#periodic] = [primitive, lattice, periodic];
    this.filling = fillingOf(lattice);
    this.#edges = m.times(m.diagonal(size), primitive.cell);
    ({ shape: this.shape, V: this.#V } = diagonalised(this.#edges));
    this.cells = m.product(this.shape);
    this.#inverseV = m.inverse(this.#V);
    this.#reciprocal = m.inverse(primitive.lattice.vectors);
    const perEdge = m.inverse(this.#edges);
    this.edgeSteps = m.transpose(perEdge);
    this.openSteps = this.edgeSteps.filter((_, axis) => !periodic[axis]);
    // Along an edge of one or two cells, a step leads to no neighbour.
    const directions = m.combinations(size.map(() => [0, 1, -1])).filter((step) => step.find(Boolean) === 1);
    this.steps = directions
      .map((step) => m.apply(perEdge, step))
      .filter((step) =>
        m.apply(this.#edges, step).every((x, axis) => Math.abs(x) < 0.5 || this.#isLong(axis)),
      );
    // Across a slab, a layer would be a strip.
    const isSolid = axes === 3 && this.steps.length === directions.length;
    const thinEdges = this.edgeSteps.filter((_, axis) => thinAxes(size)[axis]);
    this.layers = (isSolid && this.filling === 1 ? directions : [])
      .filter((normal) => thinEdges.every((step) => m.norm(m.cross(step, normal)) < 1e-9))
      .map((normal) => ({ normal, count: m.apply(this.#edges, normal).reduce(divisor) }))
      .filter(({ count }) => count > 2);

    this.#sites = new Int32Array(siteCount(lattice));
    this.#positions = new Int32Array(3 * this.#sites.length);
    const lowest = [0, 0, 0];
    for (let site = 0; site < this.#sites.length; site++) {
      const own = primitive.sites[site % basis.length];
      for (let k = 0; k < axes; k++) {
        let [x, rest] = [own[k], Math.floor(site / basis.length)];
        for (let axis = 0; axis < axes; rest = Math.floor(rest / size[axis++]))
          x += (rest % size[axis]) * primitive.cell[axis][k];
        lowest[k] = Math.min(lowest[k], (this.#positions[3 * site + k] = x));
      }
      this.#sites[this.#cellAt(site, [0, 0, 0]) * sublattices + own[axes]] = site;
    }
    this.coordinates = new Uint32Array(3 * this.cells).map(
      (_, k) => this.#positions[3 * this.#sites[Math.floor(k / 3) * sublattices] + (k % 3)] - lowest[k % 3],
    );
  }

  #isLong(axis: number): boolean {
    return m.transpose(m.inverse(this.#edges))[axis].some((x) => Math.abs(m.folded(2 * x)) > 1e-9);
  }

  /** The cell that lies `offset` from that of a site. */
  #cellAt(site: number, offset: number[]): number {
    let cell = 0;
    for (let axis = this.shape.length - 1; axis >= 0; axis--) {
      let x = 0;
      for (let k = 0; k < this.shape.length; k++)
        x += (this.#positions[3 * site + k] + offset[k]) * this.#V[k][axis];
      cell = cell * this.shape[axis] + m.modulo(x, this.shape[axis]);
    }
    return cell;
  }

  /** For each cell, the number of `site` as seen from that cell's sublattice `anchor`; −1 beyond an open edge, or if empty. */
  places(anchor: number, site: Site): Int32Array {
    const [axes, sublattices] = [this.shape.length, this.primitive.lattice.basis.length];
    return this.#places.getOrInsertComputed(`${this.openSteps.length && anchor} ${site}`, () =>
      new Int32Array(this.cells).map((_, cell) => {
        const from = this.#sites[cell * sublattices + anchor];
        const to = this.#sites[this.#cellAt(from, site) * sublattices + site[axes]];
        for (const form of this.openSteps) {
          let turns = 0;
          for (let k = 0; k < axes; k++)
            turns += form[k] * (this.#positions[3 * to + k] - this.#positions[3 * from + k] - site[k]);
          if (Math.abs(turns) > 0.5) return -1;
        }
        return isEmpty(this.#lattice, to) ? -1 : to;
      }),
    );
  }

  /** For each sublattice, how many layers it lies above its cell's. A layer starts above the widest gap. */
  layersInCell(normal: number[]): number[] {
    const heights = m.apply(this.primitive.lattice.basis, normal);
    const start = m.best(heights, (own) => Math.min(...heights.map((x) => 1 - m.modulo(x - own + 1e-6, 1))));
    return heights.map((height) => Math.floor(height - start + 1e-6));
  }

  /** For each site, the one of the middle layer that lies a whole number of `shift`s away. */
  inMiddleLayer(normal: number[], shift: number[]): Int32Array {
    return this.#places.getOrInsertComputed(`${normal} by ${shift}`, () => {
      const above = this.layersInCell(normal);
      const firsts = this.#sites.filter((_, k) => k % above.length === 0);
      const layers = firsts.map((site) => m.dot(normal, this.#positions.subarray(3 * site)));
      const [middle, sources] = [Math.round(m.mean(layers)), new Int32Array(this.#sites.length)];
      for (const [cell, first] of firsts.entries())
        for (const [b, own] of above.entries()) {
          const from = this.#cellAt(
            first,
            shift.map((x) => (middle - layers[cell] - own) * x),
          );
          sources[this.#sites[cell * above.length + b]] = this.#sites[from * above.length + b];
        }
      return sources;
    });
  }

  /** |⟨e^(2πi k·R)⟩|² over the sites that hold a spin. */
  formFactor(k: number[]): number {
    return this.#formFactors.getOrInsertComputed(k.map((x) => x.toFixed(9)).join(), () => {
      let [real, imaginary] = [0, 0];
      for (let site = 0; site < this.#sites.length; site++) {
        if (isEmpty(this.#lattice, site)) continue;
        const angle = 2 * Math.PI * m.dot(k, this.#positions.subarray(3 * site));
        real += Math.cos(angle);
        imaginary += Math.sin(angle);
      }
      return (real ** 2 + imaginary ** 2) / (this.filling * this.#sites.length) ** 2;
    });
  }

  /** The wave vector with this number, each component from 0 up to 1. */
  wave(index: number): number[] {
    return (this.#waves[index] ??= this.#waveOf(index));
  }

  #waveOf(index: number): number[] {
    const turns = this.shape.map(
      (length, axis) => (Math.floor(index / m.product(this.shape.slice(0, axis))) % length) / length,
    );
    return m.apply(this.#V, turns).map((x) => (Math.abs(m.folded(x)) < 1e-12 ? 0 : m.modulo(x, 1)));
  }

  opposite(index: number): number {
    return (this.#opposites[index] ??= this.indexOf(this.wave(index).map((x) => -x)));
  }

  /** The number of the nearest wave vector of the grid. */
  indexOf(q: number[]): number {
    let index = 0;
    for (let axis = this.shape.length - 1; axis >= 0; axis--) {
      const length = this.shape[axis];
      index = index * length + m.modulo(Math.round(m.dot(this.#inverseV[axis], q) * length), length);
    }
    return index;
  }

  /** The wave vectors around one of the grid, in opposite pairs. */
  around(index: number): number[][] {
    const q = this.#around[index] ? [] : this.wave(index);
    return (this.#around[index] ??= this.steps.map((step) =>
      [1, -1].map((sign) => this.indexOf(q.map((x, k) => x + sign * step[k]))),
    ));
  }

  /** How many steps of the grid two wave vectors lie apart, along the edge where that is most. */
  apart(q: number[], other: number[]): number {
    let most = 0;
    for (const edge of this.#edges) {
      let steps = 0;
      for (let k = 0; k < q.length; k++) steps += edge[k] * m.folded(q[k] - other[k]);
      most = Math.max(most, Math.abs(steps));
    }
    return most;
  }

  isOnGrid(q: number[]): boolean {
    return m.largest(m.apply(this.#edges, q).map(m.folded)) < 1e-6;
  }

  /** `q` moved to `target` along the open edges, where a wave need not fit. */
  towards(q: number[], target: number[]): number[] {
    const apart = m.apply(
      this.#edges,
      target.map((x, k) => m.folded(x - q[k])),
    );
    const steps = m.transpose(m.inverse(this.#edges));
    return q.map(
      (x, k) => x + m.sum(steps.map((step, axis) => (this.#periodic[axis] ? 0 : apart[axis] * step[k]))),
    );
  }

  /** Whether the wave closes on itself along every periodic edge. */
  fits(q: number[]): boolean {
    return m.apply(this.#edges, q).every((x, axis) => !this.#periodic[axis] || Math.abs(m.folded(x)) < 1e-6);
  }

  /** q / 2π in Cartesian space. */
  cartesian(q: number[]): number[] {
    return m.apply(this.#reciprocal, q);
  }

  length(q: number[]): number {
    return m.norm(this.cartesian(q));
  }

  /** For each wave vector of the grid, the length of its image in the first Brillouin zone. */
  get lengths(): Float32Array {
    const corners = m.combinations(this.shape.map(() => [0, 1])).map((G) => m.apply(this.#reciprocal, G));
    return (this.#lengths ??= new Float32Array(this.cells).map((_, index) => {
      const q = m.apply(this.#reciprocal, this.#waveOf(index));
      return Math.sqrt(Math.min(...corners.map((G) => m.dot(q, q) - 2 * m.dot(q, G) + m.dot(G, G) + 1e-15)));
    }));
  }
}
