// Talks to `slm review`. Addresses are relative, so they carry the token.
import {one} from "dom";

export async function request(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The review has stopped. Run slm review again, and open its new address.");
  });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), {status: reply.status});
  return reply;
}

export async function post(fields) {
  const body = JSON.stringify({...fields, who: one("#marker").value});
  const headers = {"Content-Type": "application/json"};
  return (await request("decisions", {method: "POST", body, headers})).json();
}

let timer;

// More than a word, or a button to go with it, stays long enough to be read and used.
export function say(text, {isProblem = false, button} = {}) {
  const toast = one("#toast");
  (one("dialog[open]") ?? document.body).append(toast);
  Object.assign(toast, {textContent: text, hidden: false, className: isProblem ? "problem" : ""});
  if (button) toast.append(button);
  clearTimeout(timer);
  timer = setTimeout(() => { toast.hidden = true; }, button || text.includes(" ") ? 12000 : 1500);
}

addEventListener("unhandledrejection", ({reason}) => say(reason.message, {isProblem: true}));
