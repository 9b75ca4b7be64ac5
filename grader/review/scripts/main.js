// Joins the lists of the class page to the table and the viewer.
import {all, on, one} from "dom";
import {choose, shownRows} from "table";
import {open} from "viewer";

let chosenPart;

function openRow(id) {
  const rows = shownRows().map(row => ({id: row.dataset.id}));
  return open(rows, Math.max(0, rows.findIndex(row => row.id === id)),
              one("#chosen").hidden ? undefined : chosenPart);
}

on("click", "button[data-student]", button => openRow(button.dataset.student));
on("click", "[data-students]", button => {
  choose(button.dataset);
  chosenPart = button.dataset.part;
  if ("opens" in button.dataset) return openRow();
  one("#filter").focus({preventScroll: true});
  one("#list").scrollIntoView();
});
on("click", "[data-lines]", button => {
  const pairs = all("[data-lines]");
  return open(pairs.map(pair => ({...pair.dataset})), pairs.indexOf(button));
});
