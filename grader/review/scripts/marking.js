// Saves each form, and brings the page up to date.
import {post, request, say} from "api";
import {all, on, one, parsed} from "dom";
import {loadComments} from "editor";
import {arrange} from "table";
import {show} from "viewer";

const viewer = one("#viewer");
const SCROLLED = "#view, .report, .files";

async function refreshPage() {
  const fresh = parsed(await (await request(".")).text());
  const opened = new Set(all("main details[open]").map(details => details.id));
  const scrolled = one("#students").parentNode.scrollTop;
  for (const part of all("[data-live]")) part.replaceWith(fresh.getElementById(part.id));
  for (const details of all("main details[id]")) details.open = opened.has(details.id);
  arrange();
  one("#students").parentNode.scrollTop = scrolled;
}

// What is being written in other forms stays, as does the place that was scrolled to.
async function refreshViewer(saved) {
  const scrolled = all(SCROLLED, viewer).map(each => each.scrollTop);
  const drafts = all("form[id]", viewer).filter(form => form !== saved && form.dataset.isEdited);
  await show();
  for (const form of drafts) document.getElementById(form.id)?.replaceWith(form);
  all(SCROLLED, viewer).forEach((each, place) => { each.scrollTop = scrolled[place]; });
}

// After a conflict, the form keeps its text, and saving again is deliberate.
async function catchUp(form) {
  if (form.dataset.action === "reword") {
    const comment = (await loadComments()).find(({id}) => id === form.dataset.comment);
    form.dataset.seen = comment?.rewording ?? "";
  } else if (viewer.open) {
    await refreshViewer();
    if (form.matches(".editor")) one(".pane:not([hidden]) .report").prepend(detached(form));
  } else if (!form.matches(".editor")) await refreshPage();
}

function detached(editor) {
  delete editor.dataset.file;  // Its line was in the work that has been replaced.
  return editor;
}

on("input", "#view form", form => { form.dataset.isEdited = "yes"; });
on("submit", "form", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy || form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  form.ariaBusy = true;
  try {
    await post({...form.closest(".pane")?.dataset, ...form.dataset,
                ...Object.fromEntries(new FormData(form, event.submitter))});
  } catch (error) {
    if (error.status === 409) await catchUp(form);
    return say(error.message, true);
  } finally {
    form.ariaBusy = null;
  }
  await (viewer.open ? refreshViewer(form) : refreshPage());
  say("Saved");
});
on("change", "select[name=kind]", ({form, selectedOptions: [{dataset}]}) => {
  const field = form.elements.points;
  field.placeholder = dataset.example ? `e.g. ${dataset.example}` : "";
  field.disabled = !dataset.example;
});
on("input", "#marker", ({value}) => sessionStorage.setItem("marker", value));
one("#marker").value = sessionStorage.getItem("marker") ?? one("#marker").value;
viewer.addEventListener("close", refreshPage);
