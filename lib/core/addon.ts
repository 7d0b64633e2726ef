/** The only module that imports the Rust addon. */
import { TksvmError } from "./errors.ts";

export type * as Native from "../../bindings/index.cjs";

export const addon = await import("../../bindings/index.cjs").catch((cause: unknown) => {
  throw new TksvmError(
    "install",
    `The native part of tksvm is missing for ${process.platform}-${process.arch}, or does not load. ` +
      "Install again without --omit=optional. On a platform with no prebuilt package, install Rust " +
      "(https://rustup.rs) and run `npm install` in a clone of tksvm.",
    { cause },
  );
});
