// The sentences that the model has written, newest first.
import { make, one } from "/web/dom.js";
import { counted, label } from "./widgets.js";

/** @import { Sentence } from "./shapes.js" */

const KEPT = 8;

/** @type {(sentence: Sentence, origin: string, show: () => void) => void} */
export function addSentence({ path, first, copied }, origin, show) {
  /** @type {(start: number, end?: number) => string} */
  const words = (start, end) => path.slice(start, end).map(label).join(" ");
  const [start, end] = copied ?? [first, first];
  const text = start < end
    ? [`${words(first, start)} `, make("mark", {}, words(start, end)), ` ${words(end)}`]
    : [words(first) || "(no words)"];
  const notes = [origin, copied && `${end - start} of ${counted(path.length - first, "word")} ` +
    "in a row are copied"].filter(Boolean);
  const list = one("#sentences");
  list.prepend(make("li", {}, make("button", { onclick: show },
    make("span", { className: "sentence" }, ...text),
    make("span", { className: "quiet" }, notes.join(" · ")))));
  list.children[KEPT]?.remove();
  list.scrollTop = 0;
  one("#sentences-help").hidden = true;
}
