// The bar chart of what follows the chosen word.
import { $, bar, counted, element, fill, label, number } from "./dom.js";

const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;

export function drawFollowers({ path, at, first, steps }, size, neural, walk) {
  const { total, different, followers } = steps[at - first];
  const sofar = path.slice(0, at + 1);
  const context = sofar.slice(-size).map(label).join(" ");
  $("#followers-title").replaceChildren("After ", element("q", {}, context));
  $("#followers-summary").textContent = total
    ? `Followed ${counted(total, "time")}, by ${counted(different, "different word")}.`
    : "Nothing follows this in your texts.";

  const share = (count) => count / (total || 1);
  const longest = Math.max(...followers.flatMap(({ count, chance }) => [share(count), chance]));
  const line = (value, kind, text) => [
    element("span", { className: "track" }, bar(value / (longest || 1), kind)),
    element("span", { className: `value ${kind}` }, text),
  ];
  fill($("#bars"), followers.map(({ word, count, chance }) => {
    const isTaken = word === path[at + 1];
    return element("button", {
      className: isTaken ? "taken" : "",
      // The second half of a double click would land on a bar of the next word.
      onclick: ({ detail }) => detail < 2 && walk(isTaken ? path : [...sofar, word], at + 1),
    }, element("span", { className: "name" }, label(word)),
    ...line(share(count), "counted", `${number(count)} · ${percent(share(count))}`),
    ...(neural ? line(chance ?? 0, "network", chance === null ? "unknown" : percent(chance)) : []));
  }));
}
