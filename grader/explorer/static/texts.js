// The texts that are loaded, and how the model grew with each.
import { $, bar, element, number } from "./dom.js";

export function drawRemoved(texts, restore) {
  $("#removed").replaceChildren(...texts.map(({ id, name }) => element("button", {
    className: "name", onclick: ({ detail }) => detail < 2 && restore(id),
  }, `Add ${name} back`)));
}

export function drawTexts(texts, growth, remove) {
  const whole = growth.at(-1);
  $("#words").textContent = whole ? number(whole.words) : "–";
  $("#roads").textContent = whole ? number(whole.roads) : "–";
  $("#texts").replaceChildren(...texts.map(({ id, name }, index) => {
    const row = element("li", {}, element("span", { className: "name", title: name }, name),
      element("button", {
        // The second half of a double click would land on the text that has moved up.
        ariaLabel: `Remove ${name}`, onclick: ({ detail }) => detail < 2 && remove(id),
      }, "×"));
    if (!growth[index]) return row;
    const before = growth[index - 1] ?? { words: 0, roads: 0 };
    const [words, roads] = ["words", "roads"].map((key) => growth[index][key] - before[key]);
    const share = (count) => count / (whole.roads || 1);
    row.append(
      element("span", { className: "track" },
        bar(share(before.roads), "earlier"), bar(share(roads), "counted")),
      element("span", { className: "quiet" }, `+${number(words)} words, +${number(roads)} roads`));
    return row;
  }));
}
