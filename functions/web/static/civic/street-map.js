import { desk, say } from "../lib/desk.js";
import { fill, h, iconButton } from "../lib/dom.js";

const TILE = 256;
const [FARTHEST, NEAREST] = [1, 17];
const CLOSE = 15;
const MOST_PINS = 500;
const STEPS = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] };

/** Web Mercator, with the world as a square of side 1. */
function project([longitude, latitude]) {
  const sine = Math.sin((Math.max(-85, Math.min(85, latitude)) * Math.PI) / 180);
  return [longitude / 360 + 0.5, 0.5 - Math.atanh(sine) / (2 * Math.PI)];
}

function place(element, x, y) {
  element.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  return element;
}

/**
 * Pins at `positions` (longitude, latitude), on the desk's tiles or on a plain grid when there are none.
 * Pins are for the pointer only: whoever shows the map also gives its content as text.
 */
export function streetMap(positions, onPick) {
  const points = positions.map(project);
  const pins = points.map((_, index) => h("span.pin", { onclick: () => onPick?.(index) }));
  const [tileLayer, pinLayer] = [h(".map-layer"), h(".map-layer")];
  const view = h(
    ".map-view",
    { tabindex: 0, role: "img", "aria-label": say("map.picture"), onkeydown, onpointerdown, onpointermove },
    tileLayer,
    pinLayer,
  );
  const note = h("p.map-note", { role: "status" }, !desk.links.map_tiles && say("map.no_tiles"));
  const zooms = h(
    ".map-zoom",
    iconButton("M12 5v14M5 12h14", say("map.zoom_in"), () => zoomTo(zoom + 1)),
    iconButton("M5 12h14", say("map.zoom_out"), () => zoomTo(zoom - 1)),
  );
  let tiles = new Map();
  let centre, zoom, pointer, picked;
  new ResizeObserver(draw).observe(view);

  function fit() {
    const ranges = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [[left, right], [top, bottom]] = ranges.map((all) => [Math.min(...all), Math.max(...all)]);
    const room = Math.min((view.clientWidth - 130) / (right - left), (view.clientHeight - 90) / (bottom - top));
    centre = [(left + right) / 2, (top + bottom) / 2];
    zoom = Math.max(FARTHEST, Math.min(CLOSE, Math.floor(Math.log2(Math.max(1, room) / TILE))));
  }

  function draw() {
    const { clientWidth: width, clientHeight: height } = view;
    if (!width) return;
    if (!centre) fit();
    const size = TILE * 2 ** zoom;
    const [left, top] = [Math.round(centre[0] * size - width / 2), Math.round(centre[1] * size - height / 2)];
    view.style.backgroundPosition = `${-left % TILE}px ${-top % TILE}px`;
    if (desk.links.map_tiles) drawTiles(left, top, width, height);
    const shown = [];
    for (const [index, point] of points.entries()) {
      const [x, y] = [point[0] * size - left, point[1] * size - top];
      const inside = x > 0 && y > 0 && x < width && y < height + 30;
      if (inside && (shown.length < MOST_PINS || index === picked)) shown.push(place(pins[index], x, y));
    }
    fill(pinLayer, shown);
  }

  function drawTiles(left, top, width, height) {
    const wanted = new Map();
    const across = (start, length) => {
      const first = Math.max(0, Math.floor(start / TILE));
      const last = Math.min(2 ** zoom - 1, Math.floor((start + length) / TILE));
      return Array.from({ length: last - first + 1 }, (_, step) => first + step);
    };
    for (const x of across(left, width)) {
      for (const y of across(top, height)) {
        const src = desk.links.map_tiles.replace(/\{([sxyz])\}/g, (_, part) => ({ s: "a", x, y, z: zoom })[part]);
        wanted.set(src, place(tiles.get(src) ?? tile(src), x * TILE - left, y * TILE - top));
      }
    }
    tiles = wanted;
    fill(tileLayer, [...tiles.values()]);
  }

  function tile(src) {
    const settle = ({ type, target }) => {
      target.hidden = type === "error";
      const words = [...tiles.values()].every((each) => each.hidden) ? say("map.no_tiles") : say("map.credit");
      if (note.textContent !== words) fill(note, credited(words));
    };
    return h("img", { src, alt: "", draggable: "false", onload: settle, onerror: settle });
  }

  function zoomTo(level) {
    zoom = Math.max(FARTHEST, Math.min(NEAREST, level));
    draw();
  }

  function pan(step) {
    centre = centre.map((at, axis) => Math.max(0, Math.min(1, at + step[axis] / (TILE * 2 ** zoom))));
    draw();
  }

  function onkeydown(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    pan(STEPS[event.key]);
  }

  function onpointerdown(event) {
    if (!event.isPrimary) return;
    pointer = event.target.matches(".pin") ? null : event;
    if (pointer) view.setPointerCapture(event.pointerId);
  }

  function onpointermove(event) {
    if (!pointer || !event.isPrimary || !view.hasPointerCapture(event.pointerId)) return;
    pan([pointer.clientX - event.clientX, pointer.clientY - event.clientY]);
    pointer = event;
  }

  /** Mark one pin, and with `approach` go close to it. */
  function pick(index, approach) {
    pins[picked]?.classList.remove("picked");
    pins[(picked = index)].classList.add("picked");
    if (!approach) return;
    centre = points[index];
    zoomTo(Math.max(zoom, CLOSE));
  }

  return { element: h(".map", view, zooms, note), pick };
}

export const formatPosition = ([longitude, latitude]) => `${latitude.toFixed(3)}, ${longitude.toFixed(3)}`;

/** OpenStreetMap asks that its credit link to its copyright page. */
function credited(words) {
  const link = { href: "https://www.openstreetmap.org/copyright", target: "_blank", rel: "noopener" };
  return words.includes("OpenStreetMap") ? h("a", link, words) : words;
}
