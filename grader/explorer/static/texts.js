// The texts that are loaded, and how the model grew with each.
import { make, one } from "/web/dom.js";
import { bar, number } from "./widgets.js";

/** @import { Size, Text } from "./shapes.js" */

/** @type {(texts: Text[], restore: (id: string) => void) => void} */
export function drawRemoved(texts, restore) {
  one("#removed").replaceChildren(...texts.map(({ id, name }) => make("button", {
    className: "name", onclick: ({ detail }) => detail < 2 && restore(id),
  }, `Add ${name} back`)));
}

/** @type {(texts: Text[], growth: Size[], remove: (id: string) => void) => void} */
export function drawTexts(texts, growth, remove) {
  const whole = growth.at(-1);
  one("#words").textContent = whole ? number(whole.words) : "–";
  one("#roads").textContent = whole ? number(whole.roads) : "–";
  one("#texts").replaceChildren(...texts.map(({ id, name }, index) => {
    const row = make("li", {}, make("span", { className: "name", title: name }, name),
      make("button", {
        // The second half of a double click would land on the text that has moved up.
        ariaLabel: `Remove ${name}`, onclick: ({ detail }) => detail < 2 && remove(id),
      }, "×"));
    if (!growth[index]) return row;
    const before = growth[index - 1] ?? { words: 0, roads: 0 };
    const words = growth[index].words - before.words, roads = growth[index].roads - before.roads;
    /** @type {(count: number) => number} */
    const share = (count) => count / (whole.roads || 1);
    row.append(
      make("span", { className: "track" },
        bar(share(before.roads), "earlier"), bar(share(roads), "counted")),
      make("span", { className: "quiet" }, `+${number(words)} words, +${number(roads)} roads`));
    return row;
  }));
}
