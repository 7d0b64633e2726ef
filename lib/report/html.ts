/** The pieces of the page. Text is escaped unless it is `Html` already. */
import escape from "escape-html";
import temml from "temml";
import type { Cell, Table } from "./tables.ts";

export class Html {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Html | string | number | false | Content[];

const sourceOf = (content: Content): string =>
  content instanceof Html
    ? content.source
    : Array.isArray(content)
      ? content.map(sourceOf).join("")
      : content === false
        ? ""
        : escape(String(content));

export function markup(literals: TemplateStringsArray, ...holes: Content[]): Html {
  return new Html(literals.map((literal, k) => literal + sourceOf(holes[k] ?? "")).join(""));
}

export const formula = (latex: string): Html => new Html(temml.renderToString(latex, { wrap: "tex" }));

function cell(value: Cell): Html {
  if (typeof value !== "number")
    return markup`<td${(value?.length ?? 0) > 40 && new Html(' class="long"')}>${value ?? "–"}</td>`;
  const text = Number.isInteger(value)
    ? String(value)
    : Math.abs(value) < 1e-3
      ? value.toExponential(1)
      : value.toPrecision(4);
  return markup`<td class="number">${text.replaceAll("-", "−")}</td>`;
}

/** A long table is folded away. */
export function tableHtml({ name, caption, header, rows }: Table): Html {
  const table = markup`<div class="scroll"><table><tr>${header.map((title) => markup`<th>${title}</th>`)}</tr>${rows.map((row) => markup`<tr>${row.map(cell)}</tr>`)}</table></div>`;
  const label = markup`${caption} <span class="file">tables/${name}.csv</span>`;
  return rows.length > 24
    ? markup`<details><summary>${label}</summary>${table}</details>`
    : markup`<p class="caption">${label}</p>${table}`;
}

const STYLE = `
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 1040px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: 0 } h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd } h3 { margin: 0 }
figure { margin: 1rem 0 } figure svg { max-width: 100%; height: auto }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: 0 2rem; align-items: end }
figcaption, .caption, summary, .aside { font-size: .875rem; color: #555 } summary { cursor: pointer; margin: 1rem 0 }
.file { font-family: monospace; font-size: .8em; color: #777 }
.phase { border-left: 6px solid; padding: .3rem 1rem; margin: 1rem 0 } .phase td { border: 0; padding-left: 0; white-space: normal }
.note { background: #fff6dd; padding: .5rem 1rem }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-size: .875rem }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #e4e4e4; text-align: left; white-space: nowrap }
.long { white-space: normal; min-width: 18rem }
.number { text-align: right; font-variant-numeric: tabular-nums } math { font-size: 1.1rem } pre { background: #f5f5f5; padding: 1rem; overflow-x: auto }`;

export function page(title: string, body: Html): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${title}</title><style>${new Html(STYLE)}</style></head>
<body>${body}</body></html>
`.source;
}
