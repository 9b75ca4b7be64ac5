// The word map: the path runs along the middle, with the roads that it did not take beside it.
import { make, one } from "/web/dom.js";
import { counted, fill, label, number, shape } from "./widgets.js";

/**
 * @import { View } from "./shapes.js"
 * @typedef {(path: string[], at: number) => unknown} Walk
 * @typedef {{word?: string, text?: string, kind: string, column: number, y: number, path: string[],
 *   at: number, button?: HTMLElement, x?: number, width?: number, reach?: number}} Place
 * @typedef {{from: Place, to: Place, count: number, lit: boolean, note?: string}} Road
 */

const HEIGHT = 330;
const MIDDLE = HEIGHT / 2;
const SIDE_ROWS = [-1, 1, -2, 2];
const ROW = 62;
const MIN_GAP = 46;
const MAX_GAP = 280;
const MARGIN = 28;
const WIDEST_ROAD = 16;

/** @type {(view: View, size: number, walk: Walk) => void} */
export function drawMap(view, size, walk) {
  const { places, roads } = plan(view, size);
  const buttons = places.map((place) => (place.button = signpost(place, walk)));
  const here = places.find((place) => place.kind === "here");
  const sheet = make("div", { className: "sheet" }, ...buttons);
  const map = one("#map");
  const scrolled = map.scrollLeft;
  fill(map, [sheet], here.button);

  const width = spread(places, map.clientWidth);
  const most = Math.max(1, ...roads.map((road) => road.count));
  const drawing = shape("svg", { width, height: HEIGHT, "aria-hidden": true });
  roads.sort((some, other) => Number(some.lit) - Number(other.lit));
  drawing.append(...roads.map((road) => pave(road, most)), ...roads.flatMap(milestone));
  sheet.prepend(drawing);
  sheet.style.width = `${width}px`;

  const inSight = here.x > scrolled + MARGIN && here.x < scrolled + map.clientWidth - 2 * ROW;
  const wanted = inSight ? scrolled : here.x - map.clientWidth / 2;
  map.scrollLeft = view.beyond.length ? width : wanted;
}

// Gives each word a column and a height, and the path and place that a click on it leads to.
/** @type {(view: View, size: number) => {places: Place[], roads: Road[]}} */
function plan({ path, at, first, steps, beyond }, size) {
  /** @type {Place[]} */
  const places = [];
  /** @type {Road[]} */
  const roads = [];
  /** @type {(place: Place) => Place} */
  const put = (place) => (places.push(place), place);
  /** @type {(from: Place, word: string, y: number, kind: string) => Place} */
  const turnOff = (from, word, y, kind) => put({
    word, y, kind, column: from.column + 1, at: from.at + 1,
    path: [...from.path.slice(0, from.at + 1), word],
  });
  const trunk = steps.map((_, step) => put({
    word: path[first + step], y: MIDDLE, column: step + Math.min(first, 1), path, at: first + step,
    kind: first + step === at ? "here" : "lit",
  }));

  // Where a long path is cut, a sign says so, and leads on to the rest.
  /** @type {(edge: Place, side: number, hidden: number) => void} */
  const cut = (edge, side, hidden) => {
    const sign = put({
      text: `${counted(hidden, "more word")}…`, kind: "more", y: MIDDLE, path,
      column: edge.column + side, at: edge.at + side,
    });
    const [from, to] = side < 0 ? [sign, edge] : [edge, sign];
    roads.push({ from, to, count: 0, lit: true, note: "the path goes on" });
  };
  const left = path.length - first - steps.length;
  if (first) cut(trunk[0], -1, first);
  if (left) cut(trunk.at(-1), 1, left);

  trunk.slice(0, -1).forEach((from, step) => {
    const to = trunk[step + 1];
    const { followers } = steps[step];
    const count = followers.find(({ word }) => word === to.word)?.count ?? 0;
    const note = to.at < size ? "the context that the path starts from" : "";
    roads.push({ from, to, count, lit: true, note });
    followers.filter(({ word }) => word !== to.word).slice(0, SIDE_ROWS.length)
      .forEach(({ word, count }, rank) => roads.push({
        from, count, lit: false, to: turnOff(from, word, MIDDLE + ROW * SIDE_ROWS[rank], "side"),
      }));
  });

  const end = trunk.at(-1);
  const ahead = steps.at(-1).followers.slice(0, beyond.length);
  const further = new Map();  // One place for each word, so that roads to it meet.
  ahead.forEach(({ word, count }, rank) => {
    const next = turnOff(end, word, evenly(rank, ahead.length), "ahead");
    roads.push({ from: end, to: next, count, lit: false });
    for (const { word, count } of beyond[rank].followers) {
      if (!further.has(word)) further.set(word, turnOff(next, word, 0, "side"));
      roads.push({ from: next, to: further.get(word), count, lit: false });
    }
  });
  [...further.values()].forEach((place, rank) => (place.y = evenly(rank, further.size)));
  return { places, roads };
}

/** @type {(rank: number, total: number) => number} */
const evenly = (rank, total) => MIDDLE + (rank - (total - 1) / 2) * Math.min(ROW, HEIGHT / total);

/** @type {(place: Place) => string} */
const name = ({ text, word }) => text ?? label(word);

/** @type {(place: Place, walk: Walk) => HTMLElement} */
function signpost(place, walk) {
  const button = make("button", {
    className: `word ${place.kind}`, title: name(place),
    onclick: ({ detail }) => detail < 2 && walk(place.path, place.at),
  }, name(place));
  if (place.kind === "here") button.setAttribute("aria-current", "location");
  return button;
}

// Sets the columns side by side, each as wide as its widest word, and gives the whole width.
/** @type {(places: Place[], room: number) => number} */
function spread(places, room) {
  /** @type {number[]} */
  const widths = [];
  for (const place of places) {
    place.width = place.button.offsetWidth;
    widths[place.column] = Math.max(widths[place.column] ?? 0, place.width);
  }
  const words = widths.reduce((sum, width) => sum + width);
  const gaps = widths.length - 1;
  const gap = Math.min(MAX_GAP, Math.max(MIN_GAP, (room - 2 * MARGIN - words) / (gaps || 1)));
  const whole = Math.max(room, words + gaps * gap + 2 * MARGIN);
  let left = (whole - words - gaps * gap) / 2;
  const centres = widths.map((width) => (left += width + gap) - gap - width / 2);
  for (const place of places) {
    place.x = centres[place.column];
    place.reach = widths[place.column] / 2;
    Object.assign(place.button.style, { left: `${place.x}px`, top: `${place.y}px` });
  }
  return Math.floor(whole);
}

// A road bends only between the columns, so that it never passes under another word.
/** @type {(road: Road, most: number) => SVGElement} */
function pave({ from, to, count, lit, note }, most) {
  const [start, end] = [from.x + from.reach, to.x - to.reach];
  const middle = (start + end) / 2;
  const road = shape("path", {
    d: `M${from.x} ${from.y}H${start}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}H${to.x}`,
    class: `road${lit ? " lit" : ""}${count || note ? "" : " unseen"}`,
    "stroke-width": 1.5 + (WIDEST_ROAD - 1.5) * count / most,
  });
  const title = shape("title", {});
  title.append(`${name(from)} → ${name(to)}: ${note || counted(count, "time")}`);
  road.append(title);
  return road;
}

/** @type {(road: Road) => SVGElement[]} */
function milestone({ to, count, lit }) {
  if (!count || !(lit || to.kind === "ahead")) return [];
  const text = shape("text", { x: to.x - to.width / 2 - 4, y: to.y - 11 });
  text.append(number(count));
  return [text];
}
