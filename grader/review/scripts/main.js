// Joins the lists of the class page to the table and the viewer.
import {all, on, one} from "dom";
import {choose, partOf, shownRows} from "table";
import {open} from "viewer";

/** @param {string} [id] */
function openRow(id) {
  const rows = shownRows().map(row => ({id: row.dataset.id, part: partOf(row)}));
  return open(rows, Math.max(0, rows.findIndex(row => row.id === id)));
}

on("click", "button[data-student]", button => openRow(button.dataset.student));
on("click", "[data-students]", button => {
  choose(button.dataset);
  if ("opens" in button.dataset) return openRow();
  one("#filter").focus({preventScroll: true});
  one("#list").scrollIntoView();
});
on("click", "[data-lines]", button => {
  const pairs = all("[data-lines]");
  return open(pairs.map(pair => ({...pair.dataset})), pairs.indexOf(button));
});
