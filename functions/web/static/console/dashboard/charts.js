import { fill, h } from "../../lib/dom.js";
import { day, number, percent } from "./formats.js";

const HEIGHT = 170;
const [LEFT, TOP, BOTTOM] = [46, 10, 24];
const MOST_COLUMNS = 62;

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/**
 * Figures over time, as stacked columns or as lines. `series` is `{name: (day) => value}`, at most two.
 * Pointing at it reads out one day, and the table under it holds the same for keyboards and screen readers.
 */
export function chart(title, days, series, { lines = false, format = number, axis = format } = {}) {
  const names = Object.keys(series);
  const points = gather(days, Object.values(series), lines || days.length <= MOST_COLUMNS ? 1 : 7);
  const height = ({ values }) => (lines ? Math.max(...values) : values.reduce((sum, value) => sum + value));
  const peak = points.reduce((best, point) => (height(point) > height(best) ? point : best));
  if (!height(peak)) return h("p.empty", "Nothing in this period.");

  const legend = h("p.legend.small");
  const cursor = svg("rect", { class: "cursor", y: TOP, height: HEIGHT - TOP - BOTTOM });
  const picture = svg("svg", {
    role: "img",
    height: HEIGHT,
    "aria-label": `${title}. Highest: ${format(height(peak))}, ${peak.label}.`,
  });
  const top = roundUp(height(peak));
  const y = (value) => HEIGHT - BOTTOM - (value / top) * (HEIGHT - TOP - BOTTOM);
  let step;

  function draw(width) {
    step = (width - LEFT) / points.length;
    const x = (place) => LEFT + (place + 0.5) * step;
    const grid = [0, top / 2, top].map((value) => [
      svg("line", { x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
      svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, value ? axis(value) : "0"),
    ]);
    const every = Math.ceil(72 / step);
    const dates = points.map(
      (point, place) =>
        place % every === 0 &&
        x(place) < width - 20 &&
        svg("text", { x: x(place), y: HEIGHT - 6, "text-anchor": "middle" }, day(point.day)),
    );
    const marks = names.map((_, which) => {
      const d = lines ? line(points, which, x, y) : columns(points, which, x, y, Math.min(step * 0.75, 36));
      return svg("path", {
        class: `${lines ? "stroke" : "area"} series-${which}`,
        "stroke-width": step < 4 ? 1.25 : 2.5,
        d,
      });
    });
    fill(picture, cursor, grid, dates, marks);
  }

  function readOut(place) {
    const point = points[place];
    cursor.setAttribute("x", point ? LEFT + place * step : 0);
    cursor.setAttribute("width", point ? step : 0);
    const keys = names.map((name, which) =>
      h(`span.key.series-${which}`, name, point && h("strong", format(point.values[which]))),
    );
    fill(legend, keys, h("span.when", point?.label ?? (points.length < days.length && "By week")));
  }
  for (const name of ["pointermove", "pointerdown"]) {
    picture.addEventListener(name, ({ clientX }) =>
      readOut(Math.floor((clientX - picture.getBoundingClientRect().left - LEFT) / step)),
    );
  }
  picture.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && readOut());
  readOut();

  const frame = h(".chart", picture);
  new ResizeObserver(([{ contentRect }]) => contentRect.width > LEFT && draw(contentRect.width)).observe(frame);
  const rows = () => points.map(({ label, values }) => [label, ...values.map(format)]);
  const details = h("details", h("summary", "Show as a table"));
  details.addEventListener("toggle", () => details.append(table(title, ["Date", ...names], rows())), { once: true });
  return [legend, frame, details];
}

/** Add days up into runs of `length`, counted back from the last so that the latest run is whole. */
function gather(days, readers, length) {
  const points = [];
  for (let end = days.length; end > 0; end -= length) {
    const run = days.slice(Math.max(end - length, 0), end);
    const label = [run.length > 1 && day(run[0].day), day(run.at(-1).day, "numeric")].filter(Boolean).join(" – ");
    const values = readers.map((read) => run.map(read).reduce((sum, value) => sum + value));
    points.unshift({ day: run[0].day, label, values });
  }
  return points;
}

/** The next round number whose half is whole. */
function roundUp(value) {
  const unit = 10 ** Math.max(Math.floor(Math.log10(value)) - 1, 0);
  return unit * [2, 4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100].find((size) => size * unit >= value);
}

const columns = (points, which, x, y, width) =>
  points
    .map(({ values }, place) => {
      const below = which ? values[0] : 0;
      return values[which]
        ? `M${x(place) - width / 2} ${y(below)}h${width}V${y(below + values[which])}h${-width}z`
        : "";
    })
    .join("");

// A day with no figure breaks the line, and "h0" leaves a dot where a day stands alone.
const line = (points, which, x, y) =>
  points
    .map(({ values }, place) => {
      const joined = points[place - 1]?.values[which] != null;
      return values[which] == null ? "" : `${joined ? "L" : "M"}${x(place)} ${y(values[which])}h0`;
    })
    .join("");

export const table = (title, columnNames, rows) =>
  h(
    ".table",
    { tabindex: 0, role: "region", "aria-label": `${title}, as a table` },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columnNames.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        rows.map(([first, ...rest]) =>
          h(
            "tr",
            h("th", { scope: "row" }, first),
            rest.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );

/** Shares of a whole, from `[label, value, kind]`. */
export function bars(entries, whole) {
  const shown = entries.filter(([, value]) => value > 0);
  if (!shown.length) return h("p.empty", "Nothing in this period.");
  const longest = Math.max(...shown.map(([, value]) => value));
  return h(
    "ul.bars",
    shown.map(([label, value, kind = ""]) => {
      const bar = h("span");
      bar.style.width = `${(100 * value) / longest}%`;
      return h(
        "li",
        h("span", label),
        h("strong", number(value)),
        h("span.small", percent(value / whole)),
        h(`.meter${kind}`, bar),
      );
    }),
  );
}
