/** From samples to what the later stages work on: features, and the survey of each point. */
import type { Cache, Context } from "../core/context.ts";
import { meanSpins, type Response, responsesOf } from "../experiment/response.ts";
import { extractFeatures, type Features } from "../features/features.ts";
import { type Surveyed, surveyed } from "../phases/discover.ts";
import { probesFromSurvey } from "../phases/probes.ts";
import type { Part, Source } from "../sampling/source.ts";
import { Reserve } from "../survey/reserve.ts";
import { Settings } from "../survey/setting.ts";
import { Surveyor } from "../survey/survey.ts";
import type { Plan } from "./plan.ts";

export interface Measured {
  /** For each probe. The last entry of its `rows` is the random class. */
  probes: Features[];
  /** The samples that the features come from, with the random ones last. */
  parts: Part[];
  /** Absent for measurements of quantum states. */
  survey?: Surveyed;
  /** For each point of a material. */
  responses?: Response[];
  /** On how the samples were read. */
  doubts: string[];
}

/** Measurements are no configurations, so they have no reserve. */
export const reserveOf = ({ source }: Plan, store: Cache): Reserve | undefined =>
  source.space.shots ? undefined : new Reserve(source, store);

export function surveyorOf({ study, source, probes }: Plan, reserve: Reserve): Surveyor {
  const { space, points } = source;
  return new Surveyor(
    new Settings(space, study.model, probes, points[0], source.isSampled ?? false),
    reserve,
    points,
  );
}

export async function surveyAll(
  context: Context,
  plan: Plan,
  reserve: Reserve,
  earlier?: Surveyor,
): Promise<Surveyed> {
  const surveyor = earlier?.on(reserve, plan.source.points) ?? surveyorOf(plan, reserve);
  return surveyed(surveyor, await surveyor.surveys(context));
}

/** Reads `parts` once: for the features of the study's own probes, for a material's moments, and for the reserve. */
export async function readParts(
  context: Context,
  { study, source, probes }: Plan,
  parts: Part[],
  reserve?: Reserve,
): Promise<{ own: Features[]; responses(): Response[] | undefined }> {
  const { space, points } = source;
  const stage = parts.some(({ prepare }) => prepare) ? "sampling" : "reading";
  const means = points.every(({ T }) => T > 0) ? meanSpins(space, study.model) : [];
  const all = await extractFeatures(context, stage, space, parts, [...probes, ...means], reserve);
  return {
    own: all.slice(0, probes.length),
    responses: () => (means.length > 0 ? responsesOf(source, study.model, all.at(-1)!) : undefined),
  };
}

export async function verified(context: Context, source: Source, reserve: Reserve): Promise<string[]> {
  return source.verify?.(context, async (point, most) => (await reserve.of(point, most)).spins) ?? [];
}

/** `parts` are the source's, perhaps by way of a folder. */
export async function measure(
  context: Context,
  plan: Plan,
  parts: Part[],
  reserve: Reserve | undefined,
): Promise<Measured> {
  const { source, probes, random } = plan;
  const all = probes.length > 0 ? [...parts, ...random] : parts;
  const { own, responses } = await readParts(context, plan, all, reserve);
  if (!reserve) return { probes: own, parts: all, doubts: [] };

  const doubts = await verified(context, source, reserve);
  const survey = await surveyAll(context, plan, reserve);
  if (probes.length > 0) return { probes: own, parts: all, survey, responses: responses(), doubts };
  const kept = [...reserve.parts, ...random];
  return {
    probes: await extractFeatures(context, "features", source.space, kept, probesFromSurvey(survey)),
    parts: kept,
    survey,
    responses: responses(),
    doubts,
  };
}
