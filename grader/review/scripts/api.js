// Talks to `slm review`. Addresses are relative, so they carry the token.
import {one} from "dom";

export async function request(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The review has stopped. Run slm review again, and open its new address.");
  });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), {status: reply.status});
  return reply;
}

export function post(fields) {
  const body = JSON.stringify({...fields, who: one("#marker").value});
  return request("acts", {method: "POST", body, headers: {"Content-Type": "application/json"}});
}

let timer;

export function say(text, isProblem = false) {
  const toast = one("#toast");
  (one("dialog[open]") ?? document.body).append(toast);
  Object.assign(toast, {textContent: text, hidden: false, className: isProblem ? "problem" : ""});
  clearTimeout(timer);
  timer = setTimeout(() => { toast.hidden = true; }, isProblem ? 12000 : 1500);
}

addEventListener("unhandledrejection", ({reason}) => say(reason.message, true));
