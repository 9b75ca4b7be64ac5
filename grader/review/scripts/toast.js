// Tells the marker what was saved, or what went wrong.
import {one} from "dom";

let timer = 0;

// More than a word, or a button to go with it, stays long enough to be read and used.
/** @type {(text: string, options?: {isProblem?: boolean, button?: Node}) => void} */
export function say(text, {isProblem = false, button} = {}) {
  const toast = one("#toast");
  (one("dialog[open]") ?? document.body).append(toast);
  Object.assign(toast, {textContent: text, hidden: false, className: isProblem ? "problem" : ""});
  if (button) toast.append(button);
  clearTimeout(timer);
  timer = setTimeout(() => { toast.hidden = true; }, button || text.includes(" ") ? 12000 : 1500);
}

addEventListener("unhandledrejection", ({reason}) => say(reason.message, {isProblem: true}));
