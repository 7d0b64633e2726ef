/** The ordered state itself: the Bragg peaks of one typical sample, and the moment that they put on each site. */
import * as m from "../core/numbers.ts";
import { position, shifted, type Site } from "../lattice/lattice.ts";
import { magneticCell } from "../lattice/magnetic-cell.ts";
import { toStudy } from "../lattice/primitive.ts";
import { rotation } from "../model/point-groups.ts";
import { isSteady, MACROSCOPIC, PART } from "../survey/criteria.ts";
import { type Spanning } from "../survey/orders.ts";
import { isPinned, isSame, opposite } from "../survey/waves.ts";
import type { Subject } from "./orders.ts";

/** Puts real cos 2πq·R − imaginary sin 2πq·R on each sublattice of the cell at R. */
export interface Harmonic {
  q: number[];
  real: number[][];
  imaginary: number[][];
}

export interface OrderedState {
  /** The point that it is taken from. */
  point: number;
  geometry: "collinear" | "coplanar" | "non-coplanar";
  /** If the lattice locks the state: the cell's edges in the study's vectors, and their lengths in words. */
  cell?: { vectors: m.Matrix; size: string; moments: { site: Site; position: number[]; moment: number[] }[] };
  /** Otherwise its waves, with q in the study's reciprocal vectors, on the sites of the smallest cell, whose edges are `vectors`. */
  waves?: { vectors: m.Matrix; sites: Site[]; harmonics: Harmonic[] };
}

/** The harmonics of each order, in primitive units and with three components, and then the induced moment. */
export interface Texture {
  orders: Harmonic[][];
  induced: Harmonic;
  /** The harmonics of all orders in each of the samples that `orders` was chosen from. */
  samples: Harmonic[][];
  /** The relative weight up to which a spin direction is a fluctuation. */
  noise: number;
}

/** Adds up the harmonics that have the same ±q, as the components of an elliptical spiral do. */
export function merged(harmonics: Harmonic[]): Harmonic[] {
  const all: Harmonic[] = [];
  for (const { q, real, imaginary } of harmonics) {
    const same = all.find((other) => isSame(q, other.q) || isSame(q, opposite(other.q)));
    if (!same) all.push({ q, real, imaginary });
    else
      Object.assign(same, {
        real: m.plus(same.real, real),
        imaginary: m.plus(same.imaginary, m.scaled(imaginary, isSame(q, same.q) ? 1 : -1)),
      });
  }
  return all;
}

export function momentAt(harmonics: Harmonic[], site: Site): number[] {
  const moment = [0, 0, 0];
  for (const { q, real, imaginary } of harmonics) {
    const [angle, b] = [2 * Math.PI * m.dot(q, site), site.at(-1)!];
    for (const a of moment.keys())
      moment[a] += real[b][a] * Math.cos(angle) - imaginary[b][a] * Math.sin(angle);
  }
  return moment;
}

function harmonicsOf({ order, multiplet, parts }: Spanning, sample: number): Harmonic[] {
  const { torus, action } = multiplet.spectrum;
  const { tensors, units, scales } = action.family;
  const arms = parts[sample].arms.filter(
    (arm, _, [top]) => m.norm(arm.amplitude) ** 2 >= PART.possibly * m.norm(top.amplitude) ** 2,
  );
  const harmonics = arms.map(({ q: found, amplitude }) => {
    // A size that does not fit a pinned wave moves its peak; the state is given as it would be without that.
    const ideal = order.wave.star.flatMap((q) => [q, opposite(q)]);
    const q = isPinned(order.wave) ? m.best(ideal, (near) => -torus.apart(near, found)) : found;
    const factor =
      (isSame(q, opposite(q)) ? (isSame(q, found) ? 1 : Math.SQRT2) : 2) / Math.sqrt(torus.cells) / scales[0];
    const [real, imaginary] = [0, units.length].map((part) =>
      units.map((_, b) =>
        m.inSpace(
          m
            .transpose(
              tensors.map((tensor, t) =>
                Array.from(tensor, (x) => factor * x * amplitude[(part + b) * tensors.length + t]),
              ),
            )
            .map(m.sum),
        ),
      ),
    );
    if (!isSame(q, opposite(q)) || isSame(q, found)) return { q, real, imaginary };
    const [x, y] = [real.flat(), imaginary.flat()];
    const angle = Math.atan2(2 * m.dot(x, y), m.dot(x, x) - m.dot(y, y)) / 2;
    const aligned = m.plus(m.scaled(real, Math.cos(angle)), m.scaled(imaginary, Math.sin(angle)));
    return {
      q,
      real: m.scaled(aligned, Math.hypot(...x, ...y) / m.norm(aligned.flat())),
      imaginary: m.scaled(real, 0),
    };
  });
  return harmonics.filter(
    ({ q }, k) => harmonics.findIndex((other) => isSame(q, other.q) || isSame(q, opposite(other.q))) === k,
  );
}

/** The turn among the group's that brings the first moments to the coordinate axes. */
function standardFrame(axes: number[][], harmonics: Harmonic[]): m.Matrix {
  const vectors = [...harmonics.flatMap(({ real, imaginary }) => [...real, ...imaginary]), ...m.identity(3)];
  const across = (axis: number[], among: number[][]): number[] => {
    const normals = among.map((vector) => m.cross(m.cross(axis, vector), axis));
    const normal = normals.find(
      (vector) => m.norm(vector) > Math.min(0.2, m.largest(normals.map(m.norm)) / 2),
    )!;
    return m.normalized(normal);
  };
  if (axes.length === 0) return m.identity(3);
  if (axes.length === 1) {
    const [from, to] = [vectors, m.identity(3)].map((among) => across(axes[0], among));
    return rotation(axes[0], (2 * Math.PI) / Math.atan2(m.dot(axes[0], m.cross(from, to)), m.dot(from, to)));
  }
  const first = m.best(vectors.slice(0, -3), (vector) => m.rounded(m.norm(vector), 1));
  const x = m.normalized(first);
  return [x, across(x, vectors), m.cross(x, across(x, vectors))];
}

const sizeOf = (harmonics: Harmonic[]): number =>
  m.norm(harmonics.flatMap(({ real, imaginary }) => [...real, ...imaginary].flat()));

/** Σ m ⊗ m over the real and imaginary amplitudes. */
function tensorOf(harmonics: Harmonic[]): m.Matrix {
  const vectors = harmonics.flatMap(({ real, imaginary }) => [...real, ...imaginary]);
  return m.times(m.transpose(vectors), vectors);
}

/** How many of an order's harmonics are of about the strongest one's size. */
export const armCount = (harmonics: Harmonic[]): number =>
  harmonics.filter((each) => sizeOf([each]) ** 2 >= PART.surely * sizeOf(harmonics.slice(0, 1)) ** 2).length;

/** `dipolar` are the clearest point's orders of rank 1. The sample is one with the usual arms, and the nearest to the median in strength and shape. */
export function textureOf(
  { surveyor, surveys, clearest }: Subject,
  dipolar: Spanning[],
  arms: number,
): Texture {
  const all = dipolar[0].parts.map((_, sample) => dipolar.map((order) => harmonicsOf(order, sample)));
  const fewest = Math.min(...all.map(([primary]) => Math.abs(armCount(primary) - arms)));
  const usual = all.filter(([primary]) => Math.abs(armCount(primary) - arms) === fewest);
  const samples = usual.map((sets) => merged(sets.flat()));
  // A soft mode, such as a tilt of the whole state, changes its shape and hardly its strength.
  const shapes = usual.map((sets, k) => [
    sizeOf(sets[0]),
    ...m.eigenvalues(tensorOf(samples[k])).map((x) => Math.sqrt(Math.abs(x))),
  ]);
  const centre = m.transpose(shapes).map(m.median);
  const orders = usual[m.best([...usual.keys()], (k) => -m.norm(shapes[k].map((x, a) => x - centre[a])))];
  const frame = standardFrame(surveyor.settingAt(clearest).group.axes, orders.flat());
  const turned = (moments: number[][]): number[][] => moments.map((moment) => m.apply(frame, moment));
  const real = surveys[clearest].induced.map(m.inSpace);
  const induced = { q: orders[0][0].q.map(() => 0), real, imaginary: m.scaled(real, 0) };
  const noise = noiseOf(
    dipolar,
    usual.map((sets) => [...sets, [induced]]),
  );
  // Independent orders along the axis of a field and across it are two directions, however soft a third is.
  const sure = new Set(
    dipolar.filter(({ order }) => order.state!.isIndependent).map(({ order }) => order.family),
  ).size;
  return {
    orders: orders.map((harmonics) =>
      harmonics.map((each) => ({ q: each.q, real: turned(each.real), imaginary: turned(each.imaginary) })),
    ),
    induced,
    samples,
    noise: sure > 1 ? Math.min(noise, 0.99 * spreadOf([...orders, [induced]])[1]) : noise,
  };
}

/** The principal values of Σ m ⊗ m, relative to the largest. Sets that share no wave vector count equally, unless one is as good as absent. */
function spreadOf(sets: Harmonic[][]): number[] {
  const whole = merged(sets.flat());
  const first = ({ q }: Harmonic): number =>
    sets.findIndex((set) => set.some((other) => isSame(q, other.q) || isSame(q, opposite(other.q))));
  const tensors = m.groupBy(whole, first).flatMap((harmonics, k) => {
    const size = sizeOf(harmonics);
    return k === 0 || size > MACROSCOPIC ? [m.scaled(tensorOf(harmonics), 1 / size ** 2)] : [];
  });
  return m.eigenvalues(tensors.reduce(m.plus)).map((value, _, [top]) => value / top);
}

/** How many spin directions some sets of harmonics use. */
export const directionsOf = (sets: Harmonic[][], noise: number): number =>
  spreadOf(sets).filter((value) => value > noise).length;

/** Those of the whole state. A strong induced moment dwarfs the directions across it, but takes none away. */
export const allDirectionsOf = ({ orders, induced, noise }: Omit<Texture, "samples">): number =>
  Math.max(directionsOf(orders, noise), directionsOf([...orders, [induced]], noise));

/**
 * The background under a peak is (L / 2πξ)² of it. A soft mode can add more, but that differs widely
 * between samples, where a direction of the state itself does not.
 */
function noiseOf(dipolar: Spanning[], samples: Harmonic[][][]): number {
  const background = Math.min(
    PART.possibly,
    3 / (2 * Math.PI * Math.min(...dipolar.map(({ order }) => order.reach.value))) ** 2,
  );
  const soft = m.transpose(samples.map(spreadOf)).filter((values) => !isSteady(values));
  return Math.max(background, Math.min(PART.surely, m.largest(soft.flat())));
}

export function stateOf({ surveyor, clearest }: Subject, texture: Texture, isLocked: boolean): OrderedState {
  const { space, torus } = surveyor.settings;
  const { lattice, cell } = torus.primitive;
  const harmonics = merged([
    ...texture.orders.flat(),
    ...(m.largest(texture.induced.real.flat()) > 0 ? [texture.induced] : []),
  ]);
  const shown = (moment: number[]): number[] =>
    moment.slice(0, space.dimension).map((x) => Math.round(1e4 * x) / 1e4 + 0);
  const origins = lattice.basis.map((_, b) => [...lattice.size.map(() => 0), b]);
  const geometry = (["collinear", "coplanar", "non-coplanar"] as const)[allDirectionsOf(texture) - 1];
  if (!isLocked) {
    const waves = harmonics.map(({ q, real, imaginary }) => ({
      q: m.apply(cell, q.map(m.folded)),
      real: real.map(shown),
      imaginary: imaginary.map(shown),
    }));
    return {
      point: clearest,
      geometry,
      waves: {
        vectors: m.inverse(cell),
        sites: origins.map((site) => toStudy(torus.primitive, site)),
        harmonics: waves,
      },
    };
  }
  const { edges, size, cells } = magneticCell(
    lattice,
    harmonics.map(({ q }) => q),
    m.norm(space.lattice.vectors[0]),
  );
  const moments = cells.flatMap((offset) =>
    origins
      .map((origin) => shifted(origin, offset))
      .map((site) => ({
        site: toStudy(torus.primitive, site),
        position: position(lattice, offset, site.at(-1)!),
        moment: shown(momentAt(harmonics, site)),
      })),
  );
  return { point: clearest, geometry, cell: { vectors: m.times(edges, m.inverse(cell)), size, moments } };
}
