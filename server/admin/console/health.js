// The plots beside the map.

/** @typedef {import("./metrics.js").Figures} Figures */
/**
 * @typedef {object} Plot
 * @property {string} title
 * @property {(figures: Figures) => number} first
 * @property {(figures: Figures) => number} [second]
 * @property {number} least The top of the scale while all is quiet.
 * @property {(value: number) => string} format
 * @property {(figures: Figures) => string} note
 * @property {(figures: Figures) => boolean} [trouble]
 */

const SHORTEST_SPAN_MS = 30_000;
const LONGEST_SPAN_MS = 300_000;
const GAP_MS = 8000;

/** @param {number} value @param {number} digits */
export const number = (value, digits = 0) =>
  Number.isFinite(value) ? value.toLocaleString("en", { maximumFractionDigits: digits }) : "–";

/** @param {number} value */
const bytes = (value) =>
  value >= 1e6 ? `${number(value / 1e6, 1)} MB` : `${number(value / 1e3, value < 1e4 ? 1 : 0)} KB`;

/** @type {Plot[]} */
const PLOTS = [
  {
    title: "Clients",
    first: (f) => f.clients,
    least: 10,
    format: number,
    note: (f) => `of ${number(f.places)} places`,
    trouble: (f) => f.clients >= f.places,
  },
  {
    title: "Load",
    first: (f) => 100 * f.load,
    least: 100,
    format: (value) => `${number(value)}%`,
    note: (f) => (f.overload ? `overloaded, at level ${f.overload}` : `${bytes(f.memory)} of memory`),
    trouble: (f) => f.overload > 0,
  },
  {
    title: "Tick time",
    first: (f) => f.tickMs,
    least: 1,
    format: (value) => `${number(value, 2)} ms`,
    note: (f) =>
      f.tickBoundMs === Infinity ? "mean; some were far too long" : `mean; none over ${number(f.tickBoundMs)} ms`,
    trouble: (f) => f.tickBoundMs === Infinity,
  },
  {
    title: "Bandwidth out",
    first: (f) => f.sent,
    second: (f) => f.received,
    least: 10_000,
    format: (value) => `${bytes(value)}/s`,
    note: (f) => `${bytes(f.received)}/s in`,
  },
  {
    title: "Store",
    first: (f) => f.transactions,
    least: 10,
    format: (value) => `${number(value)}/s`,
    note: (f) => `${f.storeUp ? "transactions" : "failing"}; ${number(f.unsettled)} waiting`,
    trouble: (f) => !f.storeUp,
  },
];

/** The next 1, 2 or 5 times a power of ten. @param {number} value */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 5].find((step) => step * unit >= value) ?? 10);
}

/** The segments without a gap, as SVG points. @param {Figures[]} history @param {Plot["first"]} read @param {number} top */
function trace(history, read, top) {
  const endMs = history[history.length - 1].atMs;
  const spanMs = Math.max(endMs - history[0].atMs, SHORTEST_SPAN_MS);
  /** @type {number[][][]} */
  const segments = [];
  let lastMs = -Infinity;
  for (const figures of history.filter((each) => Number.isFinite(read(each)))) {
    if (figures.atMs - lastMs > GAP_MS) segments.push([]);
    segments[segments.length - 1].push([1 - (endMs - figures.atMs) / spanMs, 0.98 - (0.96 * read(figures)) / top]);
    lastMs = figures.atMs;
  }
  return {
    line: segments.map((points) => `M${points.join(" ")}`).join(""),
    area: segments.map((points) => `M${points[0][0]},1 ${points.join(" ")}V1Z`).join(""),
  };
}

export class Health {
  /** @type {Figures[]} */ #history = [];
  #section;

  /** @param {HTMLElement} section @param {HTMLTemplateElement} template */
  constructor(section, template) {
    this.#section = section;
    section.replaceChildren(...PLOTS.map(() => template.content.cloneNode(true)));
  }

  /** @param {Figures} figures */
  add(figures) {
    this.#history = [...this.#history.filter((each) => figures.atMs - each.atMs <= LONGEST_SPAN_MS), figures];
    PLOTS.forEach((plot, i) => this.#draw(this.#section.children[i], plot, figures));
  }

  /** @param {Element} figure @param {Plot} plot @param {Figures} latest */
  #draw(figure, plot, latest) {
    const [caption, value, note, scale, svg] = figure.children;
    const [area, second, first] = svg.children;
    const values = this.#history.flatMap((each) => [plot.first(each), plot.second?.(each) ?? 0]);
    const top = roundUp(Math.max(plot.least, ...values.filter(Number.isFinite)));
    figure.classList.toggle("trouble", plot.trouble?.(latest) ?? false);
    caption.textContent = plot.title;
    value.textContent = plot.format(plot.first(latest));
    note.textContent = plot.note(latest);
    note.classList.toggle("keyed", Boolean(plot.second));
    scale.textContent = `scale ${plot.format(top)}`;
    const path = trace(this.#history, plot.first, top);
    area.setAttribute("d", path.area);
    first.setAttribute("d", path.line);
    if (plot.second) second.setAttribute("d", trace(this.#history, plot.second, top).line);
  }
}
