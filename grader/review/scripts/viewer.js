// Shows one student or one pair over the page, and moves through the list that they came from.
import {request} from "api";
import {fileIn, layOut, lineIn} from "code";
import {all, make, on, one, parsed} from "dom";

const viewer = one("#viewer"), view = one("#view");
let list = [], place = 0;
let pickedPart;  // A tab that was clicked stays for the rest of the list.

async function panelOf(student) {
  const kept = document.getElementById(`panel-${student}`);
  if (kept) return parsed(kept.textContent);
  return parsed(await (await request(`panel?${new URLSearchParams({student})}`)).text());
}

function showPart(part) {
  for (const tab of all("[data-tab]", view)) tab.ariaPressed = tab.dataset.tab === part;
  for (const pane of all(".pane", view)) pane.hidden = pane.dataset.part !== part;
  all(".pane:not([hidden]) [data-name]", view).forEach(layOut);
  view.dispatchEvent(new Event("shown"));
}

async function pairOf({left, right, part, lines}) {
  const panels = await Promise.all([left, right].map(panelOf));
  return make("div", {className: "pair"}, ...JSON.parse(lines).map((byFile, side) => {
    const files = one(`.pane[data-part="${part}"] .files`, panels[side]);
    all(".comment", files).forEach(note => note.remove());
    for (const file of all("[data-name]", files)) {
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
  one("#previous").ariaDisabled = place === 0;
  one("#next").ariaDisabled = place === list.length - 1;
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

export function open(items, start) {
  [list, place, pickedPart] = [items, start, undefined];
  return show();
}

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
  const isTaken = event.target.closest("input, textarea, select")
    || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (step && viewer.open && !isTaken) move(step);
});
viewer.addEventListener("close", () => { if (history.state) history.back(); });
addEventListener("popstate", recall);
addEventListener("load", recall);
