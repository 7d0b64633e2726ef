import { createHash } from "node:crypto";

/** A name for everything that a result depends on. */
export function keyOf(...settings: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(settings)).digest("hex").slice(0, 20);
}

/** A seed that belongs to one piece of work, whenever and wherever it is done. */
export function seedOf(...settings: unknown[]): number {
  return Number.parseInt(keyOf(...settings).slice(0, 13), 16);
}
