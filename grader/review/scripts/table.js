// Sorts and filters the table of students.
import {all, folded, matcher, on, one} from "dom";

const words = new Intl.Collator(undefined, {numeric: true});
const searched = new WeakMap(), failedParts = new WeakMap();
const ROWS = 50;  // Drawing a thousand at once is slow, so more are drawn as the table scrolls.
let drawn = ROWS;
let order = null;
let chosen = null;  // The students of one check, mistake or comment.

export const shownRows = () => all("#students tbody tr:not([hidden])");

export function arrange() {
  if (order) sort();
  filter();
}

export function choose(list) {
  chosen = list && {...list, students: new Set(list.students.split(" "))};
  one("#filter").value = "";
  filter();
}

// Returns the part to open for a row that the filter shows.
export const partOf = row => failedParts.get(row) ?? chosen?.part ?? row.dataset.part;

function textsOf(row) {
  const text = cells => folded(cells.map(cell => cell.textContent).join(" "));
  if (!searched.has(row)) {
    searched.set(row, {name: text([...row.cells].slice(0, 2)), whole: text([...row.cells]),
                       failed: JSON.parse(row.dataset.failed)});
  }
  return searched.get(row);
}

// A name or an id comes first. Failing that, the rest of a row and its failed checks are searched.
function filter() {
  const query = one("#filter").value, matches = matcher(query), rows = all("#students tbody tr");
  const isName = rows.some(row => matches(textsOf(row).name));
  const parts = isName ? [] : JSON.parse(one("#students").dataset.checks).map(
    ([part, ...names]) => matches(folded(names.join(" "))) ? part : undefined);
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
  const text = row => row.cells[order.column].textContent.trim();
  const number = row => parseFloat(text(row)) + 1 || 0;
  const compare = heading.matches(".number")
    ? (left, right) => number(left) - number(right)
    : (left, right) => words.compare(text(left), text(right));
  headings.forEach(each => { each.ariaSort = null; });
  heading.ariaSort = order.sign > 0 ? "ascending" : "descending";
  const body = one("#students tbody");
  body.append(...[...body.rows].sort((left, right) => order.sign * compare(left, right)));
}

on("click", "#students th", heading => {
  order = {column: heading.cellIndex, sign: heading.ariaSort === "ascending" ? -1 : 1};
  arrange();
});
new IntersectionObserver(([end]) => {
  if (end.isIntersecting && one("tr.undrawn:not([hidden])")) {
    drawn += ROWS;
    draw();
  }
}, {root: one("#end").parentNode, rootMargin: "300px"}).observe(one("#end"));
on("input", "#filter", filter);
on("click", "#chosen button", () => choose(null));
