/** `refine.sizes`: each boundary on a stated row of the sweep, measured on several lattices. */
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import { studyWave } from "../lattice/primitive.ts";
import { Torus } from "../lattice/torus.ts";
import type { Hamiltonian } from "../model/hamiltonian.ts";
import { modelOf } from "../model/model.ts";
import { kelvinIn } from "../model/units.ts";
import { defining } from "../phases/compare.ts";
import type { Surveyed } from "../phases/discover.ts";
import { type NewOrder, newOrdersOf, type Passage, speakersOf } from "../phases/passages.ts";
import type { Source } from "../sampling/source.ts";
import type { Parameters } from "../study/expression.ts";
import type { Grid } from "../study/grid.ts";
import type { Study } from "../study/schema.ts";
import { growingAxes, sizeName } from "../study/sizes.ts";
import type { Space } from "../study/space.ts";
import type { Order } from "../survey/orders.ts";
import type { Crossing } from "./curves.ts";
import type { Interval } from "./extrapolate.ts";
import { isThermal, readingsOf, trackOf } from "./files.ts";
import { Meter } from "./meter.ts";
import { rangeOf } from "./range.ts";
import { Instruments } from "./readings.ts";
import { Couplings, Row } from "./row.ts";
import { Sampler } from "./sampler.ts";
import type { Kind, Scene } from "./scene.ts";
import { Track } from "./track.ts";
import { type Judged, type SizeResult, transitionOf } from "./transition.ts";

/** One lattice of `refine.sizes`, with its files if the samples were made elsewhere. */
export interface Sized {
  size: number[];
  space: Space;
  source?: Source;
}

/** The sweep on the study's own lattice, and the other lattices. */
export interface Sweep {
  study: Study;
  source: Source;
  grid: Grid;
  sizes: Sized[];
}

/** The order that was scaled: that of a `phase`, at a wave `vector` in the reciprocal vectors of the study's cell. */
export interface ScaledOrder extends Pick<Order, "rank" | "form"> {
  phase: string;
  vector: number[];
}

/** What `refine.sizes` measured at a boundary. */
export interface Scaling {
  order?: ScaledOrder;
  sizes: SizeResult[];
  crossings: Crossing[];
  /** Further orders that set in there, each on its own. */
  others: ({ order: ScaledOrder; kind: Kind; reason: string } & Partial<Interval>)[];
  remarks: string[];
}

async function trackOn(
  context: Context,
  { study }: Sweep,
  { space, source }: Sized,
  meters: Meter[],
  row: Row,
  couplings: Couplings | undefined,
  lattice: Track["lattice"],
): Promise<Track> {
  // Files need no model, and one of triads has none.
  let model: ReturnType<typeof modelOf> | undefined;
  const hamiltonianAt = (point: Parameters): Hamiltonian => (model ??= modelOf(space, study.model))(point);
  const instruments = new Instruments(space, meters, couplings?.anchors ?? [], hamiltonianAt);
  if (!source) {
    const sampler = new Sampler(context, {
      space,
      settings: study.sampling,
      hamiltonianAt,
      instruments,
      couplings,
    });
    return new Track(lattice, couplings, (x, budget) => sampler.run(row.pointAt(x), budget));
  }
  const points = m.range(source.points.length).filter((point) => row.holds(source.points[point]));
  const places = points.map((point) => row.placeOf(source.points[point]));
  const readings = await readingsOf(context, source, instruments, points);
  const track = trackOf(lattice, places, readings, couplings);
  return !couplings || isThermal(track) ? track : trackOf(lattice, places, readings);
}

/** The couplings along a row, where the energy of a sample under each of them can be had. */
function couplingsOn({ study, source }: Sweep, { surveyor }: Surveyed, row: Row): Couplings | undefined {
  if (
    surveyor.settings.isAssumed ||
    (study.data && (study.model.gauge || !source.points.every(({ T }) => T > 0)))
  )
    return undefined;
  const couplings = new Couplings(row, modelOf(source.space, study.model));
  // The samples of a gauge model leave out its links.
  return couplings.anchors.length > (study.model.gauge ? 1 : Infinity) ? undefined : couplings;
}

/** Whether every size has the order at one wave vector. Layers that favour a stacking take it where they are in equilibrium. */
const isHeld = ({ state, layers }: NewOrder["order"]): boolean =>
  state!.isLocked && (!layers || layers.isFavoured === true);

async function scalingOf(
  context: Context,
  sweep: Sweep,
  survey: Surveyed,
  passage: Passage,
  advance: Scene["advance"],
): Promise<{ scaling: Scaling; verdict: Judged }> {
  const { study, grid } = sweep;
  const { surveyor, traits, comparison } = survey;
  const { primitive } = surveyor.settings.torus;
  const axes = growingAxes(sweep.sizes.map(({ size }) => size));
  const row = new Row(
    passage.line.axis,
    passage.line.points.map((point) => grid.points[point]),
    study.sweep,
  );
  const [speakers, remarks] = [speakersOf(passage, survey), [] as string[]];

  const waves = speakers
    .flatMap((point) => defining(traits[point]))
    .filter(isHeld)
    .flatMap(({ wave }) => wave.star);
  const lattices = sweep.sizes
    .map((sized) => ({ ...sized, torus: new Torus(sized.space.lattice, primitive) }))
    .filter(({ size, torus, source }) => {
      const fault = !waves.every((q) => torus.fits(q))
        ? "does not fit the magnetic cell"
        : source &&
          source.points.filter((point) => row.holds(point)).length < 2 &&
          "has no samples along this row";
      if (fault) remarks.push(`The size ${sizeName(size)} ${fault}, and is left out.`);
      return !fault;
    });
  const all = newOrdersOf(passage, survey, axes.length);
  const orders = all.filter(({ order }) => isHeld(order));
  if (orders.length < all.length)
    remarks.push(
      all.some(({ order }) => order.layers)
        ? "The layers order each on their own, so only the energies are scaled. A lattice of one layer would scale the order too."
        : "The lattice does not hold the order's wave vector in place, so each size would pick another. Only the energies are scaled.",
    );
  if (lattices.length < 2)
    return {
      scaling: { remarks, sizes: [], crossings: [], others: [] },
      verdict: { kind: "undecided", reason: "Fewer than two sizes are left. Choose others." },
    };

  const couplings = couplingsOn(sweep, survey, row);
  const actions = await context.map(
    orders,
    1,
    async ({ order, point }) => (await surveyor.actionsAt(context, point))[order.family],
  );
  const tracks = await context.map(lattices, 1, (sized) => {
    const { size, space, torus } = sized;
    const [sites, edge] = [
      siteCount(space.lattice),
      m.product(axes.map((axis) => size[axis])) ** (1 / axes.length),
    ];
    const perCell = (count: number): number => (count / m.product(size)) ** (1 / size.length);
    const meters = orders.map(({ order }, k) => new Meter(order, actions[k], space, torus, axes));
    return trackOn(context, sweep, sized, meters, row, couplings, {
      size,
      sites,
      edge: edge * perCell(torus.cells),
      length: edge * perCell(sites),
    });
  });
  if (couplings && tracks.some((track) => !track.couplings))
    remarks.push(
      "The energies of the samples do not fluctuate as [model] and T say they should, so they are not used. Check the signs and the units.",
    );

  const mayBeSmooth =
    all.length === 0 &&
    comparison.difference(traits[speakers[0]], traits[speakers[1]], "possibly") !== "symmetry";
  const scene = {
    context,
    row,
    tracks,
    dimensions: axes.length,
    ...rangeOf(grid, passage, survey, row, !mayBeSmooth),
    effort: study.refine!.effort ?? 1,
    kelvin: kelvinIn(study.model),
    advance,
  };
  const onsets = orders.map(({ side, breaks }, index) => ({
    index,
    sign: side ? 1 : -1,
    breaks,
    isAssumed: surveyor.settings.isAssumed,
  }));
  const { verdicts, sizes, crossings } = await transitionOf(scene, onsets, mayBeSmooth);
  const named = ({ order: { rank, form, wave }, side }: NewOrder): Scaling["order"] => ({
    phase: passage.phases[side].name,
    rank,
    form,
    vector: studyWave(primitive, wave.star[0]),
  });
  const [verdict, ...rest] = verdicts;
  const others = rest.map(({ onset, kind, reason, place }) => ({
    order: named(orders[onset!])!,
    kind,
    reason,
    ...place,
  }));
  return {
    scaling: { order: orders[0] && named(orders[verdict.onset ?? 0]), remarks, sizes, crossings, others },
    verdict,
  };
}

/** The passages on the stated rows. Those that `levels` added in between would multiply the work. */
export const statedPassages = ({ grid }: Sweep, passages: Passage[]): Passage[] =>
  passages.filter(({ line }) => line.points.some((point) => point < grid.stated));

export async function scaleAll(
  context: Context,
  sweep: Sweep,
  survey: Surveyed,
  passages: Passage[],
): Promise<Awaited<ReturnType<typeof scalingOf>>[]> {
  const advance = context.stage("sizes", passages.length);
  // One boundary keeps about a thread busy for each pack of each size.
  return context.map(passages, Math.ceil(context.threads / 2), async (passage) => {
    let done = 0;
    const found = await scalingOf(context, sweep, survey, passage, (share) => {
      const step = Math.min(share, 0.99 - done);
      done += step;
      advance(step);
    });
    advance(1 - done);
    return found;
  });
}
