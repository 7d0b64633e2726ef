/** From a Vega-Lite description to SVG and PNG. */
import { createRequire } from "node:module";
import { renderAsync } from "@resvg/resvg-js";
import { logger, None, parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";

/** A part of a Vega-Lite description. Its own types are too strict for parts that are put together. */
export type Spec = Record<string, unknown>;

export interface Figure {
  /** The file name, without its ending. */
  name: string;
  caption: string;
  spec: Spec;
  /** A PNG that fills the plot area. */
  image?: Uint8Array;
}

const FONT = "DejaVu Sans";
const text = { labelFontSize: 11, titleFontSize: 12, titleFontWeight: "normal" };
const config = {
  font: `${FONT}, Verdana, sans-serif`,
  background: "white",
  padding: 12,
  view: { stroke: "#444" },
  axis: { ...text, grid: false, domainColor: "#444", tickColor: "#444" },
  legend: { ...text, labelLimit: 320, titleLimit: 320 },
  header: { ...text, labelFontSize: 12, title: null },
  title: { fontSize: 13, fontWeight: "normal" },
};

/** Okabe and Ito's colours, which stay distinct for colour-blind readers. */
export const COLOURS = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#f0e442",
  "#000000",
];

export async function toSvg({ spec, image }: Figure): Promise<string> {
  const view = new View(parse(compile({ ...spec, config } as TopLevelSpec, { logger: logger(None) }).spec), {
    renderer: "none",
    logLevel: None,
  });
  const svg = await view.toSVG();
  view.finalize();
  if (!image) return svg;
  // Without a canvas Vega cannot load an image, so it goes in behind the first frame.
  const tag = `<image width="${spec.width}" height="${spec.height}" preserveAspectRatio="none" href="data:image/png;base64,${Buffer.from(image).toString("base64")}"/>`;
  return svg.replace(/<path class="background"[^>]*stroke="#444"/, (frame) => tag + frame);
}

export async function toPng(svg: string): Promise<Uint8Array> {
  const fontFiles = [createRequire(import.meta.url).resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf")];
  return (
    await renderAsync(svg, {
      fitTo: { mode: "zoom", value: 2 },
      font: { fontFiles, loadSystemFonts: false, defaultFontFamily: FONT },
    })
  ).asPng();
}
