/** What a phase says of itself: its name, its formulas, the symmetries that it breaks, and its state. */
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { studyWave } from "../lattice/primitive.ts";
import { clearestOf, hasOrder, LEVELS } from "../phases/compare.ts";
import type { Surveyed } from "../phases/discover.ts";
import type { Grid } from "../study/grid.ts";
import { PART } from "../survey/criteria.ts";
import { isSoftMode, type Spanning } from "../survey/orders.ts";
import { stiffnesses } from "../survey/residual.ts";
import { isPinned } from "../survey/waves.ts";
import { brokenBy } from "./broken.ts";
import { constraintFindings } from "./constraints.ts";
import type { PhaseFinding } from "./finding.ts";
import { directorFinding, momentFinding } from "./induced.ts";
import { multipolarName, textureName } from "./names.ts";
import { notable, orderFindings, type Subject, twinsAt } from "./orders.ts";
import { layersOf, rivalsAmong } from "./parts.ts";
import { skyrmionFinding } from "./skyrmions.ts";
import { type OrderedState, stateOf, textureOf } from "./state.ts";

/** How the correlations of an order, or of the nearest thing to one, fall off far away. */
export type Decay =
  /** As r^(−η), with the least and the largest η of the phase's points. */
  | { kind: "algebraic"; exponents: [number, number]; wave: number[] }
  /** No order survives in one dimension, and none that breaks all spin rotations in two. */
  | { kind: "finite size" }
  /** They span each of the layers that have these Miller indices, and their stacking has no order. */
  | { kind: "layers"; normal: number[] }
  /** Nearly as far as the lattice reaches, with the least and the largest ξ/L. Another size may show an order. */
  | { kind: "near critical"; lengths: [number, number]; wave: number[] };

export interface Description {
  /** Such as "Néel" or "spin liquid", derived from the properties below. */
  character?: string;
  /** Its order parameters, the primary one first, and its constraints. */
  findings: PhaseFinding[];
  breaks?: string[];
  state?: OrderedState;
  decay?: Decay;
  /** Whether the lattice's size does not fit the order, so that every sample is twisted or has a wall. */
  isFrustratedBySize?: boolean;
  /** Whether the first findings are forms of one order, which turns between them. */
  isTurning?: boolean;
}

function orderDecay(subject: Subject, spanning: Spanning[], wave: number[]): Decay | undefined {
  const { surveyor, points, traits, clearest } = subject;
  const { lattice } = surveyor.settings.space;
  const dimensions = lattice.size.filter((cells) => cells > 2).length;
  if (dimensions === 1) return { kind: "finite size" };
  const soft = spanning.find(({ parts }) => stiffnesses([parts[0]])[0] > PART.surely);
  if (dimensions !== 2 || !soft) return undefined;
  if (traits[clearest].symmetry[0] === 3) return { kind: "finite size" };
  // Spin waves give S(q + δ) / S(q) = η / 2π.
  const exponents = points.flatMap((point) =>
    twinsAt(subject, soft.order, point)
      .slice(0, 1)
      .map(({ reach }) => (2 * Math.PI) / (1 + (2 * Math.PI * reach.value) ** 2)),
  );
  return { kind: "algebraic", exponents: [Math.min(...exponents), Math.max(...exponents)], wave };
}

/** Of an order of rank below `rank` that falls just short. One critical point is algebraic too; a phase is if several of its points are. */
function criticalDecay({ points, traits, surveyor }: Subject, rank = Infinity): Decay | undefined {
  const near = points.flatMap((point) =>
    traits[point].orders.filter((order) => order.rank < rank && LEVELS.unclear(order)).slice(0, 1),
  );
  if (near.length === 0) return undefined;
  const [exponents, lengths] = [
    near.flatMap(({ exponent }) => exponent ?? []),
    near.map(({ reach }) => reach.value),
  ];
  const wave = studyWave(surveyor.settings.torus.primitive, near[0].wave.star[0]);
  if (exponents.length >= Math.max(3, near.length / 2))
    return { kind: "algebraic", exponents: [m.quantile(exponents, 0.25), m.quantile(exponents, 0.75)], wave };
  return near.length > points.length / 2
    ? { kind: "near critical", lengths: [Math.min(...lengths), Math.max(...lengths)], wave }
    : undefined;
}

async function describeOrder(subject: Subject): Promise<Description> {
  const { context, surveyor, clearest } = subject;
  const { space, torus } = surveyor.settings;
  const { spanning } = await surveyor.orders(context, clearest, await surveyor.reserve.of(clearest));
  const [{ order: primary }] = spanning;
  const isFrustratedBySize = isPinned(primary.wave) && !primary.wave.star.some((q) => torus.fits(q));
  // A twist or a wall that the size forces in brings weak orders of its own.
  const isGenuine = ({ order: { rank, state } }: Spanning): boolean =>
    !isFrustratedBySize || state!.weight > PART.possibly * primary.state!.weight ** (rank / primary.rank);
  const director = primary.rank === 2 && primary.form === "traceless" ? directorFinding(subject) : [];
  if (director.length > 0) return { character: "paranematic", findings: director };
  const genuine = spanning.filter(isGenuine);
  const rivals = rivalsAmong(subject, genuine);
  const findings = await orderFindings(subject, rivals ?? notable(subject, genuine));
  const [{ name, wave }] = findings;
  const fallsShort = criticalDecay(subject, primary.rank);
  const common = {
    breaks: brokenBy(subject, genuine),
    decay: fallsShort?.kind === "near critical" ? fallsShort : orderDecay(subject, genuine, wave!.vector),
    ...(isFrustratedBySize && { isFrustratedBySize }),
    ...(primary.state!.isTurning && !rivals && { isTurning: true }),
  };
  if (rivals) return { character: "ordered in unconnected parts", findings, ...common };
  if (primary.layers) {
    const normal = layersOf(subject, primary);
    return {
      character: `${primary.rank === 1 ? "ordered" : multipolarName(name, wave!.vector, 1)} layers`,
      findings,
      ...common,
      decay: { kind: "layers", normal },
    };
  }
  const dipolar = genuine.filter(
    (each) => each.order.rank === 1 && space.vectors === 1 && each.order.share > 1 / 2 && !isSoftMode(each),
  );
  if (dipolar.length === 0) {
    const independent = genuine.filter(
      ({ order }) => order.state!.isIndependent && order.rank === primary.rank,
    ).length;
    // An order of lower rank would bring this one with it, so one that is undecided leaves the name open.
    const alternative = fallsShort?.kind === "near critical" ? ", or an order of lower rank (undecided)" : "";
    return {
      character: multipolarName(name, wave!.vector, independent) + alternative,
      findings: [...findings, ...(await constraintFindings(subject))],
      ...common,
    };
  }

  const texture = textureOf(subject, dipolar, wave!.arms);
  const isLocked = dipolar.every(({ order }) => order.state!.isLocked) && !wave!.drift;
  const state = stateOf(subject, texture, isLocked);
  const skyrmions =
    state.geometry === "non-coplanar" && space.lattice.size.length === 2
      ? await skyrmionFinding(subject)
      : [];
  // A chirality of collinear or coplanar spins is a soft mode of theirs.
  const fitsState = ({ form }: PhaseFinding): boolean =>
    form === "cross"
      ? state.geometry !== "collinear"
      : form !== "triple" || state.geometry === "non-coplanar";
  // An order that holds most of the spins' weight implies whatever constraints they obey.
  const isPartial =
    m.sum(dipolar.map(({ order }) => order.state!.weight)) +
      m.mean(texture.induced.real.map((moment) => m.dot(moment, moment))) <
    1 / 2;
  return {
    character:
      skyrmions.length > 0 && !isLocked
        ? "skyrmion crystal"
        : textureName(torus.primitive.lattice, texture, isLocked),
    findings: [
      ...findings.filter(fitsState),
      ...skyrmions,
      ...(isPartial ? await constraintFindings(subject) : []),
    ],
    state,
    ...common,
  };
}

export async function describePhase(
  context: Context,
  survey: Surveyed,
  grid: Grid,
  members: number[],
): Promise<Description> {
  const points = grid.coarsest(members);
  const subject = {
    ...survey,
    context,
    points,
    clearest: clearestOf(survey.traits, points, grid.innerOf(points)),
  };
  const induced = momentFinding(subject);
  if (hasOrder(survey.traits[subject.clearest])) {
    const description = await describeOrder(subject);
    return { ...description, findings: [...description.findings, ...induced] };
  }
  const constraints = await constraintFindings(subject);
  return {
    character:
      constraints.length > 0
        ? "spin liquid"
        : survey.surveyor.settings.torus.steps.length === 0
          ? "undecided"
          : Math.abs(induced[0]?.value) > 1 / 2
            ? "polarised paramagnet"
            : "paramagnet",
    findings: [...constraints, ...induced],
    decay: criticalDecay(subject),
  };
}
