// Sorts and filters the table of students.
import {all, folded, matcher, on, one} from "dom";

const words = new Intl.Collator(undefined, {numeric: true});
const searched = new WeakMap();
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
  chosen = list && {label: list.label, students: new Set(list.students.split(" "))};
  one("#filter").value = "";
  filter();
}

function filter() {
  const query = one("#filter").value, matches = matcher(query);
  const failed = new Set(query.trim() ? all("[data-students]")
    .filter(list => matches(folded(list.dataset.label)) && query.trim().includes(" "))
    .flatMap(list => list.dataset.students.split(" ")) : []);
  const rows = all("#students tbody tr");
  for (const row of rows) {
    if (!searched.has(row)) searched.set(row, folded(row.textContent));
    const {id} = row.dataset;
    row.hidden = chosen?.students.has(id) === false || !(matches(searched.get(row)) || failed.has(id));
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
