// Shows one student or one pair over the page, and moves through the list that they came from.
import {request} from "api";
import {fileIn, filesIn, layOut, lineIn} from "code";
import {all, make, on, one} from "dom";
import {parsed} from "markup";

/** @typedef {{id?: string, part?: string, left?: string, right?: string, lines?: string}} Item */

/** @type {HTMLDialogElement} */
export const viewer = one("#viewer");
const view = one("#view");
/** @type {Item[]} */
let list = [];
let place = 0;
/** @type {string} */
let pickedPart;  // A tab that was clicked stays for the rest of the list.

/** @type {(student: string) => Promise<DocumentFragment>} */
async function panelOf(student) {
  const kept = document.getElementById(`panel-${student}`);
  if (kept) return parsed(kept.textContent);
  return parsed(await request(`panel?${new URLSearchParams({student})}`));
}

/** @type {(part: string) => void} */
function showPart(part) {
  for (const tab of all("[data-tab]", view)) tab.ariaPressed = String(tab.dataset.tab === part);
  for (const pane of all(".pane", view)) pane.hidden = pane.dataset.part !== part;
  all(".pane:not([hidden]) [data-name]", view).forEach(layOut);
  view.dispatchEvent(new Event("shown"));
}

/** @type {(pair: Item) => Promise<HTMLElement>} */
async function pairOf({left, right, part, lines}) {
  const panels = await Promise.all([left, right].map(panelOf));
  /** @type {Record<string, number[]>[]} */
  const sides = JSON.parse(lines);
  return make("div", {className: "pair"}, ...sides.map((byFile, side) => {
    const files = one(`.pane[data-part="${part}"] .files`, panels[side]);
    all(".comment", files).forEach(note => note.remove());
    for (const file of filesIn(files)) {
      layOut(file);
      file.open = Object.hasOwn(byFile, file.dataset.name);
    }
    for (const [name, numbers] of Object.entries(byFile)) {
      for (const number of numbers) lineIn(fileIn(files, name), number)?.classList.add("marked");
    }
    files.prepend(one("h2", panels[side]));
    return files;
  }));
}

export async function show() {
  const item = list[place];
  const content = await (item.lines ? pairOf(item) : panelOf(item.id));
  if (item !== list[place]) return;  // A later key press has overtaken this one.
  view.replaceChildren(content);
  if (!item.lines) showPart(pickedPart ?? item.part);
  one("#place").textContent = `${place + 1} of ${list.length} · ${list.length - place - 1} left`;
  one("#previous").ariaDisabled = String(place === 0);
  one("#next").ariaDisabled = String(place === list.length - 1);
  if (!viewer.open) viewer.showModal();
  if (!viewer.contains(document.activeElement)) view.focus({preventScroll: true});
  remember();
}

// The browser's history holds the place, so that Back closes the viewer and a reload keeps it.
function remember() {
  history[history.state ? "replaceState" : "pushState"]({list, place, pickedPart}, "");
}

function recall() {
  if (!history.state) return viewer.close();
  ({list, place, pickedPart} = history.state);
  return show();
}

/** @type {(items: Item[], start: number) => Promise<void>} */
export function open(items, start) {
  [list, place, pickedPart] = [items, start, undefined];
  return show();
}

/** @type {(step: number) => Promise<void>} */
async function move(step) {
  if (!list[place + step]) return;
  place += step;
  await show();
  view.scrollTop = 0;
}

on("click", "[data-tab]", tab => {
  showPart(pickedPart = tab.dataset.tab);
  remember();
});
on("click", "#previous", () => move(-1));
on("click", "#next", () => move(1));
on("click", "#close", () => viewer.close());
document.addEventListener("keydown", event => {
  const step = {j: 1, n: 1, ArrowRight: 1, k: -1, p: -1, ArrowLeft: -1}[event.key];
  const isTaken = /** @type {Element} */ (event.target).closest("input, textarea, select")
    || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (step && viewer.open && !isTaken) move(step);
});
viewer.addEventListener("close", () => { if (history.state) history.back(); });
addEventListener("popstate", recall);
addEventListener("load", recall);
