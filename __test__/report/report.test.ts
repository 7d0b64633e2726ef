import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import test from "ava";
import { chromium } from "playwright-core";
import { report, run } from "../../lib/index.ts";
import { scratch, tinyStudy } from "../helpers.ts";

function findChromium() {
  try {
    return execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  } catch {
    return undefined;
  }
}

const executablePath = findChromium();
const hostile = { "<script>alert(1)</script>": { T: [0, 2] }, "=cmd|'/c'!A1 ../..": { T: [4, 10] } };

(executablePath || process.env.CI ? test : test.skip)(
  "the report opens offline, and a phase's name stays text",
  async (t) => {
    const out = scratch(t);
    await run({ ...tinyStudy, phases: hostile }, { out });
    const browser = await chromium.launch({
      executablePath,
      args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
    });
    t.teardown(() => browser.close());
    const page = await browser.newPage();
    const events = [];
    for (const name of ["console", "pageerror", "dialog"])
      page.on(name, (event) => events.push(String(event)));
    page.on("request", (request) => events.push(request.url()));
    const address = pathToFileURL(join(out, "report.html")).href;
    await page.goto(address);

    t.deepEqual(events, [address]);
    const [cold, hot] = Object.keys(hostile);
    t.deepEqual(await page.locator(".phase h3").allTextContents(), [
      `${cold}: ferromagnetic`,
      `${hot}: paramagnet`,
    ]);
    t.is(await page.locator("script").count(), 0);
    t.true((await page.locator(".phase math").count()) > 0);
    t.is(await page.locator("figure > svg").count(), readdirSync(join(out, "figures")).length / 2);
  },
);

test("names stay text in tables and paths, and the report can be drawn again", async (t) => {
  const out = scratch(t);
  const { probes } = await run({ ...tinyStudy, phases: hostile }, { out });
  t.is(probes[0].pairs[0].matrix, "matrices/site-1/phase.1-phase.2.npy");
  t.regex(readFileSync(join(out, "tables/biases.csv"), "utf8"), /,'=cmd.*,-1\.\d+,/);

  const picture = readFileSync(join(out, "figures/phase-diagram.png"));
  rmSync(join(out, "figures"), { recursive: true });
  await report(out);
  t.deepEqual(readFileSync(join(out, "figures/phase-diagram.png")), picture);
});

test("two and three parameters give maps, and one point gives none", async (t) => {
  const model = { ...tinyStudy.model, exchange: [{ neighbor: 1, J: "J" }], field: "h" };
  for (const [sweep, hasDiagram] of [
    [{ J: [-1, -2], h: 0, T: [1, 20] }, true],
    [{ J: [-1, -2], h: [0, 0.1], T: [1, 20] }, true],
    [{ J: -1, h: 0, T: 1 }, false],
  ]) {
    const out = scratch(t);
    await run({ ...tinyStudy, model, sweep }, { out });
    t.is(readdirSync(join(out, "figures")).includes("phase-diagram.svg"), hasDiagram);
    t.notRegex(
      readFileSync(join(out, "report.html"), "utf8").replaceAll(/base64,[^"]*/g, ""),
      /NaN|undefined/,
    );
  }
});
