// The form in which a comment is written, picked from those in use, or changed.
import {request} from "api";
import {fileIn, lineIn} from "code";
import {all, make, on, one} from "dom";
import {discard, draftOf, draftsIn, fill, isSameDraft, keep} from "drafts";
import {fieldsOf} from "markup";
import {folded, matcher} from "search";

/**
 * @import {Values} from "drafts"
 * @import {Fields} from "markup"
 * @typedef {{file?: string, line?: number | string}} Place
 */

const OFFERED = 6;
/** @type {{id: string, reason: string, points: number, edit: string, students: string[]}[]} */
let comments = [];

export async function loadComments() {
  comments = await request("comments");
  return comments;
}

/** @type {(form: HTMLFormElement) => HTMLTextAreaElement} */
const reasonIn = form => one("[name=reason]", form);
/** @type {(within?: Element) => HTMLFormElement[]} */
const editorsIn = within => all(".editor", within);

/** @type {(form: HTMLFormElement) => void} */
function offer(form) {
  if (fieldsOf(form).action === "edit") return;
  const matches = matcher(reasonIn(form).value);
  const found = comments.filter(comment => matches(folded(comment.reason))).slice(0, OFFERED);
  one(".offers", form).replaceChildren(...found.map(({id, reason, points, students}) => make(
    "button", {name: "comment", value: id, formNoValidate: true},
    make("b", {}, points ? `${points > 0 ? "+" : "−"}${Math.abs(points)} ` : ""), reason,
    make("small", {}, ` · used for ${students.length}`))));
}

/** @type {(after: Element, fields: Fields) => HTMLFormElement} */
function insertEditor(after, fields) {
  /** @type {HTMLTemplateElement} */
  const template = one("#editor");
  const form = document.importNode(template.content.querySelector("form"), true);
  form.dataset.fields = JSON.stringify(fields);
  after.after(form);
  return form;
}

// A draft moves with the form, so that a click on the wrong line loses nothing.
/** @type {(after: Element, fields: Fields, values?: Values) => HTMLFormElement} */
function openEditor(after, fields, values) {
  const form = insertEditor(after, fields), draft = draftOf(form);
  for (const other of editorsIn()) {
    if (other !== form && (isSameDraft(form, other) || !draftOf(other))) other.remove();
  }
  if (draft || values) fill(form, draft ?? {values});
  if (draft) {
    form.dataset.fields = JSON.stringify({...fields, replaces: draft.fields.replaces});
    keep(form);
  }
  reasonIn(form).focus();
  return form;
}

// Puts each draft back in its form, after a pane or the class page has been drawn anew.
/** @type {(pane?: HTMLElement) => void} */
export function restoreDrafts(pane) {
  const within = pane ?? one("main");
  for (const draft of draftsIn(pane)) {
    const isOpen = editorsIn(within).some(form => form.dataset.fields === JSON.stringify(draft.fields));
    // Its line may have been in work that has since been replaced.
    if (draft.pane.version !== fieldsOf(pane).version) draft.fields.file = draft.fields.line = undefined;
    const anchor = !draft.id && !isOpen && anchorOf(draft.fields, within);
    const form = anchor ? insertEditor(anchor, draft.fields) : document.forms.namedItem(draft.id);
    if (form) {
      fill(form, draft);
      keep(form);
    }
  }
}

/** @type {(fields: Fields, within: Element) => Element} */
function anchorOf({action, file, line, comment, mistake, members}, within) {
  if (action === "edit") return one(`[data-edit="${comment}"]`, within)?.closest(".comment");
  const button = all("[data-write]", within).find(({dataset}) => {
    const fields = JSON.parse(dataset.write);
    return fields.mistake === mistake && fields.members?.[0] === members?.[0];
  });
  return lineIn(fileIn(within, file), line) ?? button?.parentElement;
}

/** @type {(after: Element, fields: Fields) => Promise<void>} */
async function write(after, fields) {
  const form = openEditor(after, fields);
  await loadComments();
  offer(form);
}

/** @param {Element} element */
const fileNameOf = element => element.closest("[data-name]")?.getAttribute("data-name");

/** @type {(line: HTMLElement) => Promise<void>} */
function writeOnLine(line) {
  return write(line, {action: "comment", file: fileNameOf(line),
                      line: Number(line.dataset.line)});
}

// Returns where a form is in the files, if it is an editor or a comment's button on a line.
/** @type {(form: HTMLFormElement) => Place} */
export function placeOf(form) {
  const line = fieldsOf(form).line ?? form.closest("[data-at]")?.getAttribute("data-at")
    ?? form.previousElementSibling?.getAttribute("data-at");
  return {file: fileNameOf(form), line};
}

/** @type {(place: Place) => void} */
export function focusLine({file, line}) {
  const pane = one(".pane:not([hidden])");
  if (pane) lineIn(fileIn(pane, file), line)?.focus({preventScroll: true});
}

/** @type {(form: HTMLFormElement) => void} */
function close(form) {
  focusLine(placeOf(form));
  form.remove();
}

// The second click of a double click may land on a line that the first has brought there.
on("click", ".pane .line", (line, {detail}) => detail < 2 && getSelection().isCollapsed && writeOnLine(line));
on("keydown", ".pane .line", (line, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  writeOnLine(line);
});
on("click", "[data-write]", button => write(button.parentElement, JSON.parse(button.dataset.write)));
on("click", "[data-edit]", async button => {
  const comment = (await loadComments()).find(({id}) => id === button.dataset.edit);
  if (!comment) throw new Error("Nobody has this comment any more.");
  const form = openEditor(button.closest(".comment"),
                          {action: "edit", comment: comment.id, replaces: comment.edit},
                          {reason: comment.reason, points: `${comment.points || ""}`});
  if (comment.students[1]) one(".primary", form).append(` for all ${comment.students.length}`);
});
on("input", ".editor", offer);
on("click", ".editor [type=reset]", button => {
  const form = button.closest("form");
  discard(form);
  close(form);
});
on("keydown", "form", (/** @type {HTMLFormElement} */ form, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  if (event.key === "Escape" && form.matches(".editor")) {
    event.preventDefault();
    close(form);
  }
});
