// Sorts and filters the table of students.
import {all, on, one} from "dom";
import {folded, matcher} from "search";

/**
 * @typedef {HTMLTableRowElement} Row
 * @typedef {{name: string, whole: string, failed: number[]}} Texts
 */

const words = new Intl.Collator(undefined, {numeric: true});
/** @type {WeakMap<Row, Texts>} */
const searched = new WeakMap();
/** @type {WeakMap<Row, string>} */
const failedParts = new WeakMap();
/** @type {HTMLInputElement} */
const searchBox = one("#filter");
const ROWS = 50;  // Drawing a thousand at once is slow, so more are drawn as the table scrolls.
let drawn = ROWS;
/** @type {{column: number, sign: number}} */
let order = null;
/** @type {{students: Set<string>, part?: string, label?: string}} */
let chosen = null;  // The students of one check, mistake or comment.

/** @type {() => Row[]} */
const allRows = () => all("#students tbody tr");
/** @type {() => Row[]} */
export const shownRows = () => all("#students tbody tr:not([hidden])");

export function arrange() {
  if (order) sort();
  filter();
}

/** @type {(list: DOMStringMap) => void} */
export function choose(list) {
  chosen = list && {...list, students: new Set(list.students.split(" "))};
  searchBox.value = "";
  filter();
}

// Returns the part to open for a row that the filter shows.
/** @type {(row: Row) => string} */
export const partOf = row => failedParts.get(row) ?? chosen?.part ?? row.dataset.part;

/** @type {(row: Row) => Texts} */
function textsOf(row) {
  /** @param {Element[]} cells */
  const text = cells => folded(cells.map(cell => cell.textContent).join(" "));
  if (!searched.has(row)) {
    searched.set(row, {name: text([...row.cells].slice(0, 2)), whole: text([...row.cells]),
                       failed: JSON.parse(row.dataset.failed)});
  }
  return searched.get(row);
}

// A name or an id comes first. Failing that, the rest of a row and its failed checks are searched.
function filter() {
  const query = searchBox.value, matches = matcher(query), rows = allRows();
  const isName = rows.some(row => matches(textsOf(row).name));
  /** @type {string[][]} */
  const checks = isName ? [] : JSON.parse(one("#students").dataset.checks);
  const parts = checks.map(([part, ...names]) => matches(folded(names.join(" "))) ? part : undefined);
  for (const row of rows) {
    const {name, whole, failed} = textsOf(row);
    failedParts.set(row, failed.map(number => parts[number]).find(Boolean));
    row.hidden = chosen?.students.has(row.dataset.id) === false
      || !(matches(isName ? name : whole) || failedParts.get(row));
  }
  const count = draw();
  one("#count").textContent = count < rows.length ? `${count} of ${rows.length}` : "";
  one("#nobody").hidden = count > 0;
  one("#chosen").hidden = !chosen;
  one("#chosen span").textContent = chosen?.label;
}

function draw() {
  const rows = shownRows();
  rows.forEach((row, place) => row.classList.toggle("undrawn", place >= drawn));
  return rows.length;
}

function sort() {
  const headings = all("#students th"), heading = headings[order.column];
  /** @param {Row} row */
  const text = row => row.cells[order.column].textContent.trim();
  /** @param {Row} row */
  const number = row => parseFloat(text(row)) + 1 || 0;
  /** @type {(left: Row, right: Row) => number} */
  const compare = heading.matches(".number")
    ? (left, right) => number(left) - number(right)
    : (left, right) => words.compare(text(left), text(right));
  headings.forEach(each => { each.ariaSort = null; });
  heading.ariaSort = order.sign > 0 ? "ascending" : "descending";
  one("#students tbody").append(...allRows().sort((left, right) => order.sign * compare(left, right)));
}

on("click", "#students th", (/** @type {HTMLTableCellElement} */ heading) => {
  order = {column: heading.cellIndex, sign: heading.ariaSort === "ascending" ? -1 : 1};
  arrange();
});
new IntersectionObserver(([end]) => {
  if (end.isIntersecting && one("tr.undrawn:not([hidden])")) {
    drawn += ROWS;
    draw();
  }
}, {root: one("#end").parentElement, rootMargin: "300px"}).observe(one("#end"));
on("input", "#filter", filter);
on("click", "#chosen button", () => choose(null));
