#!/usr/bin/env node
/** The command line. The library is loaded only once a command runs, so that `--help` is quick. */
import yargs, { type Argv } from "yargs";

const out = {
  type: "string",
  alias: "o",
  demandOption: true,
  requiresArg: true,
  describe: "The run folder",
} as const;
const threads = {
  type: "number",
  requiresArg: true,
  describe: "The most threads to use",
  defaultDescription: "all cores",
} as const;
const path = (describe: string) => ({ type: "string", demandOption: true, describe }) as const;
const study = <T>(command: Argv<T>) =>
  command.positional("study", path("A study file")).options({ out, threads });

type Commands = typeof import("./commands.ts");

function handler<Name extends keyof Commands>(
  name: Name,
): (options: Parameters<Commands[Name]>[0]) => Promise<void> {
  return async (options) => {
    const { perform } = await import("./perform.ts");
    await perform(async (control) => (await import("./commands.ts"))[name](options as never, control));
  };
}

await yargs(process.argv.slice(2))
  .scriptName("tksvm")
  .usage(
    "Phases and order parameters of classical magnets.\n\nStart with:  tksvm init kagome && tksvm run kagome.toml --out kagome",
  )
  .command(
    "init [example]",
    "Write a study file to start from, or list the examples",
    (command) => command.positional("example", { type: "string" }),
    handler("init"),
  )
  .command("run <study>", "Run every stage; running again resumes", study, handler("run"))
  .command("sample <study>", "Only sample, and measure the thermodynamics", study, handler("sample"))
  .command(
    "report <folder>",
    "Draw a run's report again",
    (command) => command.positional("folder", path("A run folder")),
    handler("report"),
  )
  .parserConfiguration({ "duplicate-arguments-array": false })
  .demandCommand(1, "Give a command.")
  .recommendCommands()
  .strict()
  .locale("en")
  .wrap(100)
  .showHelpOnFail(false, "See tksvm --help.")
  .parseAsync();
