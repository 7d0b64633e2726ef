import pLimit from "p-limit";
import type { Context } from "../core/context.ts";
import { sum } from "../core/numbers.ts";
import type { Part } from "./source.ts";

/**
 * Works through the parts as one stage. Many prepare at once, since cooling keeps few threads busy;
 * few hold batches at once, since those take memory. `isDone` may spare a part altogether.
 */
export async function drainParts(
  context: Context,
  stage: string,
  parts: Part[],
  isDone: (part: Part) => Promise<boolean>,
  consume: (part: Part) => Promise<void>,
): Promise<void> {
  const done = await context.map(parts, 2, isDone);
  const left = parts.filter((_, index) => !done[index]);
  if (left.length === 0) return;
  const advance = context.stage(stage, sum(left.map(({ cost }) => cost)));
  const reading = pLimit(context.threads + 1);
  await context.map(left, 4 * context.threads, async (part) => {
    let reported = 0;
    await part.prepare?.(context, (cost) => {
      reported += cost;
      advance(cost);
    });
    await reading(() => consume(part));
    advance(part.cost - reported);
  });
}
