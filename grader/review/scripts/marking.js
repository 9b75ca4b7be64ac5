// Saves each form, and brings the page up to date.
import {post, request, say} from "api";
import {all, fieldsOf, make, on, one, parsed} from "dom";
import {discard, keep} from "drafts";
import {focusLine, loadComments, placeOf, restoreDrafts} from "editor";
import {arrange} from "table";
import {show} from "viewer";

const viewer = one("#viewer");

// Draws part of the page anew. What was folded stays so, as does the place that was scrolled to.
async function redraw(folding, scrolling, draw) {
  const nameOf = details => details.id || details.firstElementChild.textContent;
  const wasOpen = new Map(all(folding).map(details => [nameOf(details), details.open]));
  const scrolled = all(scrolling).map(each => each.scrollTop);
  await draw();
  for (const details of all(folding)) details.open = wasOpen.get(nameOf(details)) ?? details.open;
  all(scrolling).forEach((each, place) => { each.scrollTop = scrolled[place]; });
}

async function refreshPage() {
  const fresh = parsed(await (await request(".")).text());
  await redraw(".group", "#groups .scrolls, #list .scrolls", () => {
    for (const part of all("[data-live]")) part.replaceWith(fresh.getElementById(part.id));
    arrange();
    restoreDrafts();
  });
}

const refresh = () => viewer.open
  ? redraw(".pane:not([hidden]) :is([data-name], .cause)", "#view, .report, .files", show) : refreshPage();

// After a conflict, the form keeps its text, and saving again is deliberate.
async function catchUp(form) {
  const fields = fieldsOf(form);
  if (fields.action === "edit") {
    fields.replaces = (await loadComments()).find(({id}) => id === fields.comment)?.edit;
    form.dataset.fields = JSON.stringify(fields);
    keep(form);
  }
  await refresh();
}

function redoButton(undo) {
  const form = make("form", {}, make("button", {}, "Redo"));
  form.dataset.fields = JSON.stringify({action: "redo", undo});
  return form;
}

// The first click of a double click may put another button under the pointer.
on("click", "form button", (_, event) => { if (event.detail > 1) event.preventDefault(); });
on("submit", "form", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy || form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  form.ariaBusy = true;
  const place = placeOf(form);
  try {
    const {remark, undo} = await post({
      ...fieldsOf(form.closest(".pane")), ...fieldsOf(form),
      ...Object.fromEntries(new FormData(form, event.submitter)),
      ...fieldsOf(form.elements.kind?.selectedOptions[0])});
    discard(form);
    await refresh();
    say(remark ? `Saved. ${remark}` : "Saved", {button: undo && redoButton(undo)});
    if (viewer.open) focusLine(place);
  } catch (error) {
    if (error.status === 409) await catchUp(form);
    say(error.message, {isProblem: true});
  } finally {
    form.ariaBusy = null;
  }
});
on("change", "select[name=kind]", ({form, selectedOptions: [option]}) => {
  const field = form.elements.points, example = option?.dataset.example;
  field.placeholder = example ? `e.g. ${example}` : "";
  field.disabled = !example;
});
on("input", "#marker", ({value}) => sessionStorage.setItem("marker", value));
one("#marker").value = sessionStorage.getItem("marker") ?? one("#marker").value;
one("#view").addEventListener("shown", () => restoreDrafts(one(".pane:not([hidden])")));
viewer.addEventListener("close", refreshPage);
restoreDrafts();
