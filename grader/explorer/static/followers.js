// The bar chart of what follows the chosen word.
import { make, one } from "/web/dom.js";
import { bar, counted, fill, label, number } from "./widgets.js";

/** @import { Walk } from "./map.js" */
/** @import { View } from "./shapes.js" */

/** @type {(share: number) => string} */
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;

/** @type {(view: View, size: number, neural: boolean, walk: Walk) => void} */
export function drawFollowers({ path, at, first, steps }, size, neural, walk) {
  const { total, different, followers } = steps[at - first];
  const sofar = path.slice(0, at + 1);
  const context = sofar.slice(-size).map(label).join(" ");
  one("#followers-title").replaceChildren("After ", make("q", {}, context));
  one("#followers-summary").textContent = total
    ? `Followed ${counted(total, "time")}, by ${counted(different, "different word")}.`
    : "Nothing follows this in your texts.";

  /** @type {(count: number) => number} */
  const share = (count) => count / (total || 1);
  const longest = Math.max(...followers.flatMap(({ count, chance }) => [share(count), chance]));
  /** @type {(value: number, kind: string, text: string) => HTMLElement[]} */
  const line = (value, kind, text) => [
    make("span", { className: "track" }, bar(value / (longest || 1), kind)),
    make("span", { className: `value ${kind}` }, text),
  ];
  fill(one("#bars"), followers.map(({ word, count, chance }) => {
    const isTaken = word === path[at + 1];
    return make("button", {
      className: isTaken ? "taken" : "",
      // The second half of a double click would land on a bar of the next word.
      onclick: ({ detail }) => detail < 2 && walk(isTaken ? path : [...sofar, word], at + 1),
    }, make("span", { className: "name" }, label(word)),
    ...line(share(count), "counted", `${number(count)} · ${percent(share(count))}`),
    ...(neural ? line(chance ?? 0, "network", chance === null ? "unknown" : percent(chance)) : []));
  }));
}
