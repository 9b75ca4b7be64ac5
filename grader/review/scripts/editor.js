// The form in which a comment is written, picked from those in use, or changed.
import {request} from "api";
import {all, folded, make, matcher, on, one} from "dom";

const OFFERED = 6;
let comments = [];

export async function loadComments() {
  comments = await (await request("comments")).json();
  return comments;
}

function offer(form) {
  const matches = matcher(form.elements.reason.value);
  const found = comments.filter(comment => matches(folded(comment.reason))).slice(0, OFFERED);
  one(".offers", form).replaceChildren(...found.map(({id, reason, points, students}) => make(
    "button", {name: "comment", value: id, formNoValidate: true},
    make("b", {}, points ? `${points > 0 ? "+" : "−"}${Math.abs(points)} ` : ""), reason,
    make("small", {}, ` · used for ${students.length}`))));
}

function openEditor(after, fields) {
  const old = one(".editor"), form = one("#editor").content.firstElementChild.cloneNode(true);
  // A draft moves with the form, so that a click on the wrong line loses nothing.
  for (const name of old?.dataset.action === fields.action ? ["reason", "points"] : []) {
    form.elements[name].value = old.elements[name].value;
  }
  old?.remove();
  Object.assign(form.dataset, fields);
  after.after(form);
  form.elements.reason.focus();
  return form;
}

async function write(after, fields) {
  const form = openEditor(after, {action: "comment", ...fields});
  await loadComments();
  offer(form);
}

function writeOnLine(line) {
  return write(line, {file: line.closest("[data-name]").dataset.name, line: line.dataset.line});
}

on("click", ".pane .line", line => getSelection().isCollapsed && writeOnLine(line));
on("keydown", ".pane .line", (line, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  writeOnLine(line);
});
on("click", "[data-write]", button => write(button.parentNode, JSON.parse(button.dataset.write)));
on("click", "[data-edit]", async button => {
  const comment = (await loadComments()).find(({id}) => id === button.dataset.edit);
  if (!comment) throw new Error("Nobody has this comment any more.");
  const form = openEditor(button.closest(".comment"),
                          {action: "reword", comment: comment.id, seen: comment.rewording});
  form.elements.reason.value = comment.reason;
  form.elements.points.value = comment.points || "";
  if (comment.students[1]) one(".primary", form).append(` for all ${comment.students.length}`);
});
on("input", ".editor[data-action=comment]", offer);
on("click", ".editor [type=reset]", button => button.form.remove());
on("keydown", "form", (form, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  if (event.key === "Escape" && form.matches(".editor")) {
    event.preventDefault();
    all(".line", form.parentNode).find(line => line.dataset.line === form.dataset.line)?.focus();
    form.remove();
  }
});
