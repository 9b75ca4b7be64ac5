// Numbers and colours the lines of a file, and moves among them.
import {all, make, on, one} from "dom";

const KEYWORDS = `and as assert break class continue def elif else except finally for from if
  import in is lambda not or pass raise return try while with yield None True False`.split(/\s+/);
const PYTHON = new RegExp([
  /(?<remark>#.*)/.source,
  /(?<string>"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/.source,
  `(?<keyword>(?:${KEYWORDS.join("|")})\\b)`,
  /\w+|[^\w#"']+|[^]/.source,
].join("|"), "g");

/** @type {(pre: HTMLElement) => HTMLElement[]} */
function linesOf(pre) {
  const lines = [make("div")];
  const pattern = pre.matches(".python") ? PYTHON : /[^]+/g;
  for (const match of pre.textContent.trimEnd().matchAll(pattern)) {
    const className = Object.keys(match.groups ?? {}).find(name => match.groups[name]);
    match[0].split("\n").forEach((text, place) => {
      if (place) lines.push(make("div"));
      lines.at(-1).append(className ? make("span", {className}, text) : text);
    });
  }
  return lines;
}

// A notebook's lines are numbered within their cells, and its prose and outputs go between those.
/** @type {(file: HTMLElement) => void} */
export function layOut(file) {
  const pre = one(":scope > pre:not(.lines)", file);
  if (pre) {
    /** @type {[number, number][]} */
    const starts = JSON.parse(pre.dataset.cells);
    const cells = new Map(starts.map(([cell, start]) => [start, cell]));
    const lines = linesOf(pre);
    const pieces = all(":scope > .piece", file);
    /** @param {number} cell */
    const addPiecesAbove = cell => {
      while (Number(pieces[0]?.dataset.cell) < cell) pre.append(pieces.shift());
    };
    let shown = 0;
    pre.replaceChildren();
    pre.classList.add("lines");
    lines.forEach((line, place) => {
      if (cells.has(place + 1)) {
        addPiecesAbove(cells.get(place + 1));
        pre.append(make("div", {className: "cell"}, `Cell ${cells.get(place + 1)}`));
        shown = 0;
      }
      Object.assign(line.dataset, {line: place + 1, shown: ++shown});
      pre.append(Object.assign(line, {className: "line", tabIndex: place ? -1 : 0}));
    });
    addPiecesAbove(Infinity);
    pre.normalize();
  }
  for (const note of all(":scope > .comment", file).reverse()) lineIn(file, note.dataset.at)?.after(note);
}

/** @type {(file: HTMLElement, number: number | string) => HTMLElement} */
export const lineIn = (file, number) => file && one(`.line[data-line="${Number(number)}"]`, file);
/** @type {(pane: Element) => HTMLDetailsElement[]} */
export const filesIn = pane => all("[data-name]", pane);
/** @type {(pane: Element, name: string) => HTMLDetailsElement} */
export const fileIn = (pane, name) => filesIn(pane).find(file => file.dataset.name === name);

on("click", "[data-file]", link => {
  const pane = link.closest(".pane"), file = fileIn(pane, link.dataset.file);
  all(".marked", pane).forEach(line => line.classList.remove("marked"));
  file.open = true;
  const line = lineIn(file, link.dataset.line);
  line?.classList.add("marked");
  (line ?? file).scrollIntoView({block: "center"});
  line?.focus({preventScroll: true});
});

on("keydown", ".line", (line, event) => {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (!step) return;
  event.preventDefault();
  const lines = all(".line", line.parentNode);
  lines[lines.indexOf(line) + step]?.focus();
});
