/** Judges each point from its own samples: which symmetries it breaks, and which constraints it obeys. */
import type { Context } from "../core/context.ts";
import { keyOf } from "../core/keys.ts";
import * as m from "../core/numbers.ts";
import type { Unit } from "../lattice/units.ts";
import type { Parameters } from "../study/expression.ts";
import { Action } from "./action.ts";
import { type Constraint, constraintsOf } from "./constraints.ts";
import { BRAGG, SPANNING } from "./criteria.ts";
import { familiesOf } from "./families.ts";
import { UnitMoments } from "./moments.ts";
import { type Multiplet, multipletsOf } from "./multiplets.ts";
import { type Orders, ordersOf, type Spanning, spans } from "./orders.ts";
import { type Kept, type Reserve, surveysAtOnce } from "./reserve.ts";
import type { Setting, Settings } from "./setting.ts";
import { Spectrum } from "./spectrum.ts";
import { hasTilt, inducedQuadrupole, withoutTilt } from "./tilts.ts";
import { type Candidate, candidatesOf, isPinned, isSame } from "./waves.ts";

export interface Survey extends Orders {
  /** The order of the point's group: its continuous axes, and its discrete operations. */
  symmetry: [axes: number, operations: number];
  constraints: Constraint[];
  /** The mean spin of each primitive sublattice, as far as it breaks no symmetry. */
  induced: number[][];
  /** The same of ⟨S ⊗ S⟩ − 1/n, over all sites. */
  quadrupole?: m.Matrix;
  /** Whether the quadrupoles that span the lattice only tilt that one. */
  isDirectorTilted: boolean;
  /** The lowest rank at which all samples share a direction that the group would turn. */
  alignedRank?: number;
  /** Σ |A(q)|² over the sublattices and components, per site, at each wave vector of the grid. */
  structureFactor: Float32Array;
}

/** The waves that are tried: for the spins, for their products, and for a chirality where the spins order, which can alternate. Other products are then tried at q = 0 alone. */
const WAVES = { spins: 6, products: 2, chirality: 1 };
/** The most units of one kind that are tried for constraints. */
const MOST_UNITS = 48;

const upTo = (orbits: Unit[][]): Unit[][] => {
  let count = 0;
  return orbits.filter(({ length }, k) => (count += length) <= MOST_UNITS || k === 0);
};

export class Surveyor {
  readonly settings: Settings;
  readonly reserve: Reserve;
  readonly points: Parameters[];
  readonly moments: UnitMoments;
  readonly #byPoint: Setting[] = [];
  #actions = new Map<string, Promise<Action[]>>();
  #surveys = new Map<string, Promise<Survey>>();

  constructor(settings: Settings, reserve: Reserve, points: Parameters[]) {
    [this.settings, this.reserve, this.points] = [settings, reserve, points];
    this.moments = new UnitMoments(settings);
  }

  /** For other points of the same model. It keeps all that this one knows. */
  on(reserve: Reserve, points: Parameters[]): Surveyor {
    const next = new Surveyor(this.settings, reserve, points);
    [next.#actions, next.#surveys] = [this.#actions, this.#surveys];
    return next;
  }

  settingAt(point: number): Setting {
    return (this.#byPoint[point] ??= this.settings.at(this.points[point]));
  }

  /** The group's action on each family. */
  actionsAt(context: Context, point: number): Promise<Action[]> {
    const setting = this.settingAt(point);
    return this.#actions.getOrInsertComputed(setting.key, async () =>
      (await familiesOf(context, this.settings, setting)).map((family) => new Action(family, setting.group)),
    );
  }

  /** A family's multiplets: those of single layers, if they reach surely further than an order that is in doubt. */
  async #multiplets(
    context: Context,
    spectrum: Spectrum,
    most: number,
    isWanted: (candidate: Candidate) => boolean,
  ): Promise<Multiplet[]> {
    const of = async (own: Spectrum): Promise<Multiplet[]> => {
      const candidates = own.torus.steps.length
        ? candidatesOf(own.torus, own.action.elements, own.power, most)
        : [];
      return (
        await context.map(candidates.filter(isWanted), 1, (each) => multipletsOf(context, own, each))
      ).flat();
    };
    const whole = await of(spectrum);
    if (most === 0 || whole.some(({ reach }) => reach.low > SPANNING)) return whole;
    const ofLayers = await spectrum.ofLayers(context, this.settings);
    const layered = ofLayers ? await of(ofLayers) : [];
    const longest = Math.max(0, ...whole.map(({ reach }) => reach.value));
    if (!layered.some(({ reach }) => reach.low > longest)) return whole;
    const armOf = ({ candidate }: Multiplet): number[] => candidate.wave.star[0];
    return layered.map((own) => ({
      ...own,
      isFavoured: whole.some((other) => isSame(armOf(own), armOf(other))),
    }));
  }

  /** The orders of a point, with all that they were found from. */
  async orders(
    context: Context,
    point: number,
    kept: Kept,
  ): Promise<Orders & { spanning: Spanning[]; spectra: Spectrum[]; isDirectorTilted: boolean }> {
    const [families, spectra] = [[] as Multiplet[][], [] as Spectrum[]];
    for (const action of await this.actionsAt(context, point)) {
      const { rank, form } = action.family;
      const dipolar = withoutTilt(families, spectra)
        .flat()
        .filter((each) => each.spectrum.action.family.rank === 1);
      const isMagnetic = rank > 1 && dipolar.some(spans);
      // An ordered spin has every multipole.
      if (isMagnetic && form === "traceless" && rank > 2) {
        families.push([]);
        continue;
      }
      const spectrum = await Spectrum.of(context, this.settings, action, kept);
      spectra.push(spectrum);
      const isChiral = form === "cross" || form === "triple";
      const most = rank === 1 ? WAVES.spins : !isMagnetic ? WAVES.products : isChiral ? WAVES.chirality : 0;
      // With an induced moment, products are linear in the spins' own waves, and only repeat them.
      const repeated =
        rank > 1 && spectra.some((each) => each.action.family.rank === 1 && each.hasHole) ? dipolar : [];
      const isNew = ({ wave, peaks }: Candidate): boolean =>
        (!isMagnetic || isPinned(wave)) &&
        !repeated.some(({ candidate: { members } }) => members[0] > 0 && members.includes(peaks[0]));
      families.push(await this.#multiplets(context, spectrum, most, isNew));
    }
    return {
      ...(await ordersOf(context, this.settingAt(point).group, withoutTilt(families, spectra))),
      spectra,
      isDirectorTilted: hasTilt(2, families, spectra),
    };
  }

  async #constraints(context: Context, { units, isNonlinear }: Setting, kept: Kept): Promise<Constraint[]> {
    if (this.settings.space.vectors > 1) return [];
    const orbits = [
      ...[units.bonds, units.cliques].flatMap(upTo).map((members) => ({ members, hasSums: true })),
      ...upTo(units.loops).map((members) => ({ members, hasSums: this.settings.isAssumed })),
    ].toSorted((a, b) => a.members[0].length - b.members[0].length);
    const all = orbits.flatMap(({ members }) => members);
    const moments = await this.moments.of(context, all, kept, [m.range(kept.count)], isNonlinear);
    const measured = orbits.map(({ members, hasSums }) => ({
      hasSums,
      members: members
        .filter((unit) => moments.has(unit))
        .map((unit) => ({ unit, moments: moments.get(unit)![0] })),
    }));
    return constraintsOf(
      context,
      this.settings,
      measured.filter(({ members }) => members.length > 0),
    );
  }

  async #survey(context: Context, point: number): Promise<Survey> {
    const [setting, kept] = [this.settingAt(point), await this.reserve.of(point)];
    const {
      orders,
      isOrdered,
      kept: residual,
      spectra,
      isDirectorTilted,
    } = await this.orders(context, point, kept);
    const { space, torus } = this.settings;
    const { axes, internal, combined } = setting.group;
    const dipolar = spectra.filter(({ action }) => action.family.rank === 1);
    const units = dipolar[0].action.family.units.length;
    const [structureFactor, induced] = [
      new Float32Array(torus.cells),
      m.range(units).map(() => m.range(space.dimension).fill(0)),
    ];
    for (const { power, action, induced: fields } of dipolar) {
      const { tensors, scales } = action.family;
      for (let k = 0; k < torus.cells; k++) structureFactor[k] += power.mean[k] / units / space.dimension;
      for (const [k, field] of fields.entries())
        for (const [a, x] of tensors[k % tensors.length].entries())
          induced[Math.floor(k / tensors.length)][a] += (x * field) / scales[0];
    }
    structureFactor[0] += (torus.cells * m.norm(induced.flat()) ** 2) / units;
    // Samples that point every way have a mean of about 1/√count of their size.
    const aligned = spectra.find(({ mean, induced: idle, power }) => {
      const square = torus.cells * m.norm(mean.map((x, k) => x - idle[k])) ** 2;
      return square > BRAGG * mean.length && square > power.mean[0] / 2;
    });
    return {
      symmetry: [axes.length, internal.length * combined.length],
      orders,
      isOrdered,
      kept: residual,
      constraints: await this.#constraints(context, setting, kept),
      induced,
      quadrupole: inducedQuadrupole(spectra),
      isDirectorTilted,
      alignedRank: aligned?.action.family.rank,
      structureFactor,
    };
  }

  /** The reserve must have been filled. */
  async surveys(context: Context, points = m.range(this.points.length)): Promise<Survey[]> {
    const advance = context.stage("symmetries and constraints", points.length);
    return context.map(points, surveysAtOnce(this.settings.space, context.threads), (point) => {
      const key = keyOf(this.reserve.keys[point], this.settingAt(point).key);
      return this.#surveys
        .getOrInsertComputed(key, () => context.remember("surveys", key, () => this.#survey(context, point)))
        .finally(advance);
    });
  }
}
