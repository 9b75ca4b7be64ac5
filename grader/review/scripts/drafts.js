// Keeps what is being typed in a form, for as long as the tab is open or until it is saved.
import {all, on, one} from "dom";
import {fieldsOf} from "markup";

/**
 * @import {Fields} from "markup"
 * @typedef {Record<string, string>} Values
 * @typedef {{values: Values, id: string, fields: Fields, pane: Fields}} Draft
 */

// A form's draft is its own, whichever line the form is on.
/** @type {(form: HTMLFormElement) => string} */
function keyOf(form) {
  const {student, part} = fieldsOf(form.closest(".pane"));
  const {action, comment, mistake, members} = fieldsOf(form);
  return JSON.stringify([student, part, form.id || action, comment, mistake, members?.[0]]);
}

/** @type {(form: HTMLFormElement) => HTMLInputElement[]} */
const typedIn = form => all("textarea, input, select", form);

/** @type {(form: HTMLFormElement) => void} */
export function keep(form) {
  const values = Object.fromEntries(typedIn(form).map(({name, value}) => [name, value]));
  if (!values.reason.trim() && !values.points.trim()) return discard(form);
  sessionStorage.setItem(keyOf(form), JSON.stringify({
    values, id: form.id, fields: fieldsOf(form), pane: fieldsOf(form.closest(".pane"))}));
}

/** @type {(form: HTMLFormElement) => void} */
export const discard = form => sessionStorage.removeItem(keyOf(form));
/** @type {(form: HTMLFormElement) => Draft} */
export const draftOf = form => JSON.parse(sessionStorage.getItem(keyOf(form)));
/** @type {(form: HTMLFormElement, other: HTMLFormElement) => boolean} */
export const isSameDraft = (form, other) => keyOf(form) === keyOf(other);

// Returns the drafts of one pane, or with none those of the class page.
/** @type {(pane?: HTMLElement) => Draft[]} */
export function draftsIn(pane) {
  const {student, part} = fieldsOf(pane);
  return Object.keys(sessionStorage).filter(key => key.startsWith("["))
    .map(key => JSON.parse(sessionStorage.getItem(key)))
    .filter(draft => draft.pane.student === student && draft.pane.part === part);
}

/** @type {(form: HTMLFormElement, draft: {values: Values}) => void} */
export function fill(form, {values}) {
  for (const field of typedIn(form)) field.value = values[field.name] ?? "";
  one("[name=kind]", form)?.dispatchEvent(new Event("change", {bubbles: true}));
  const details = form.closest("details");
  if (details) details.open = true;
}

on("input", "form", keep);
