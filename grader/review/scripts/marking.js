// Saves each form, and brings the page up to date.
import {post, request} from "api";
import {all, make, on, one} from "dom";
import {discard, keep} from "drafts";
import {focusLine, loadComments, placeOf, restoreDrafts} from "editor";
import {fieldsOf, parsed} from "markup";
import {arrange} from "table";
import {say} from "toast";
import {show, viewer} from "viewer";

/** @import {Problem} from "api" */

/** @type {HTMLInputElement} */
const marker = one("#marker");

// Draws part of the page anew. What was folded stays so, as does the place that was scrolled to.
/** @type {(folding: string, scrolling: string, draw: () => unknown) => Promise<void>} */
async function redraw(folding, scrolling, draw) {
  /** @type {() => HTMLDetailsElement[]} */
  const foldable = () => all(folding);
  /** @param {Element} details */
  const nameOf = details => details.id || details.firstElementChild.textContent;
  const wasOpen = new Map(foldable().map(details => [nameOf(details), details.open]));
  const scrolled = all(scrolling).map(each => each.scrollTop);
  await draw();
  for (const details of foldable()) details.open = wasOpen.get(nameOf(details)) ?? details.open;
  all(scrolling).forEach((each, place) => { each.scrollTop = scrolled[place]; });
}

async function refreshPage() {
  const fresh = parsed(await request("."));
  await redraw(".group", "#groups .scrolls, #list .scrolls", () => {
    for (const part of all("[data-live]")) part.replaceWith(fresh.getElementById(part.id));
    arrange();
    restoreDrafts();
  });
}

const refresh = () => viewer.open
  ? redraw(".pane:not([hidden]) :is([data-name], .cause)", "#view, .report, .files", show) : refreshPage();

// After a conflict, the form keeps its text, and saving again is deliberate.
/** @type {(form: HTMLFormElement) => Promise<void>} */
async function catchUp(form) {
  const fields = fieldsOf(form);
  if (fields.action === "edit") {
    fields.replaces = (await loadComments()).find(({id}) => id === fields.comment)?.edit;
    form.dataset.fields = JSON.stringify(fields);
    keep(form);
  }
  await refresh();
}

/** @type {(undo: string) => HTMLFormElement} */
function redoButton(undo) {
  const form = make("form", {}, make("button", {}, "Redo"));
  form.dataset.fields = JSON.stringify({action: "redo", undo});
  return form;
}

// The first click of a double click may put another button under the pointer.
on("click", "form button", (_, event) => { if (event.detail > 1) event.preventDefault(); });
on("submit", "form", async (/** @type {HTMLFormElement} */ form, event) => {
  event.preventDefault();
  if (form.ariaBusy || form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  form.ariaBusy = "true";
  const place = placeOf(form);
  try {
    const {remark, undo} = await post("decisions", {
      ...fieldsOf(form.closest(".pane")), ...fieldsOf(form),
      ...Object.fromEntries(new FormData(form, event.submitter)),
      ...fieldsOf(one("[name=kind] :checked", form)), who: marker.value});
    discard(form);
    await refresh();
    say(remark ? `Saved. ${remark}` : "Saved", {button: undo && redoButton(undo)});
    if (viewer.open) focusLine(place);
  } catch (thrown) {
    const error = /** @type {Problem} */ (thrown);
    if (error.status === 409) await catchUp(form);
    say(error.message, {isProblem: true});
  } finally {
    form.ariaBusy = null;
  }
});
on("change", "select[name=kind]", select => {
  /** @type {HTMLInputElement} */
  const field = one("[name=points]", select.closest("form"));
  const example = one(":checked", select)?.dataset.example;
  field.placeholder = example ? `e.g. ${example}` : "";
  field.disabled = !example;
});
on("input", "#marker", () => sessionStorage.setItem("marker", marker.value));
marker.value = sessionStorage.getItem("marker") ?? marker.value;
one("#view").addEventListener("shown", () => restoreDrafts(one(".pane:not([hidden])")));
viewer.addEventListener("close", refreshPage);
restoreDrafts();
