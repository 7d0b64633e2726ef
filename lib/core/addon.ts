/** The only module that imports the Rust addon. */
import { createRequire } from "node:module";
import { TksvmError } from "./errors.ts";

export type * as Native from "../../bindings/index.cjs";

/** Loaded without `await`, which would keep `require` from loading tksvm. */
function load(): typeof import("../../bindings/index.cjs") {
  if (typeof Map.prototype.getOrInsertComputed !== "function")
    throw new TksvmError(
      "install",
      `Node 26 or newer is needed, and this is ${process.versions.node}. Install it from https://nodejs.org.`,
    );
  try {
    return createRequire(import.meta.url)("../../bindings/index.cjs");
  } catch (cause) {
    throw new TksvmError(
      "install",
      `The native part of tksvm is missing for ${process.platform}-${process.arch}, or does not load. ` +
        "Install again without --omit=optional. On a platform with no prebuilt package, install Rust " +
        "(https://rustup.rs) and run `npm install` in a clone of tksvm.",
      { cause },
    );
  }
}

export const addon = load();
