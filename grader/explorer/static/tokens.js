// The page of tokens and attention: asks about the typed text whenever it or the code changes.
import { post, request } from "/web/api.js";
import { make, one } from "/web/dom.js";
import { clearAttention, drawAttention } from "./attention.js";
import { drawProblem } from "./problem.js";
import { oneAtATime } from "./queue.js";
import { counted, label } from "./widgets.js";

/** @import { State, Tokens } from "./shapes.js" */

const POLL_MS = 700;
const PATIENCE_MS = 10_000;

/** @type {HTMLTextAreaElement} */
const textBox = one("#text");
/** @type {HTMLInputElement} */
const slider = one("#merges");

/** @type {State} */
let state = null;  // What the server has: the texts, the parts and a version of the code.
/** @type {number} */
let merges;  // How many to apply. Until the slider is moved, all of them.

const refresh = oneAtATime(async (isOutdated) => {
  const text = textBox.value.toWellFormed();
  /** @type {(topic: string) => Promise<any>} */
  const ask = (topic) => post(`/api/${topic}`, { text, merges });
  let tokens = null;
  showStatus(true);
  try {
    tokens = await ask("tokens");
    drawTokens(tokens, text);
    if (state.tokens.attention && !isOutdated()) drawAttention(await ask("attention"));
    one("#problem").hidden = true;
  } catch (error) {
    if (!tokens) for (const stale of ["#tokens", "#tokens-summary"]) one(stale).replaceChildren();
    clearAttention();
    drawProblem(error);
  }
  showStatus(isOutdated());
});

/** @type {(isBusy: boolean) => void} */
function showStatus(isBusy) {
  one("main").ariaBusy = String(isBusy);
  one("#status").textContent = isBusy ? "Working…" : `Following your edits in ${state?.folder}`;
  if (!state) one("#status").textContent = "Stopped";
}

/** @type {(answer: Tokens, text: string) => void} */
function drawTokens({ tokens, merges: learned, comes_back: comesBack }, text) {
  slider.max = String(learned);
  slider.value = String(merges ?? learned);
  one("output").textContent = `${slider.value} of ${learned}`;
  one("#tokens").replaceChildren(...tokens.map(({ id, text }) => make("li",
    { className: id < 256 ? "" : "merged" }, label(text), make("small", {}, String(id)))));
  const bytes = new TextEncoder().encode(text).length;
  one("#tokens-summary").textContent = `${counted([...text].length, "character")}, `
    + `${counted(bytes, "byte")}, ${counted(tokens.length, "token")}. `
    + (comesBack ? "Decoding gives the text back." : "Decoding does not give the text back!");
}

/** @type {(state: State) => string} */
function describeSource({ texts, tokens: { saved, attention } }) {
  if (saved) return `The merges and the transformer are those saved in ${saved}.`;
  return `Your code learned the merges${attention ? " and trained a small transformer" : ""} on `
    + `${texts.map(({ name }) => name).join(", ")}.`;
}

const poll = oneAtATime(async () => {
  const before = state;
  try {
    state = await request("/api/state", { signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch (error) {
    state = null;  // So that the page recovers if the server does.
    if (before) drawProblem(error);
    return showStatus(false);
  }
  if (JSON.stringify(before) === JSON.stringify(state)) return;
  one("#to-map").hidden = !state.models.length;
  one("#attention").hidden = !state.tokens.attention;
  one("#source").textContent = describeSource(state);
  refresh();
});

textBox.oninput = refresh;
slider.oninput = () => {
  merges = slider.value === slider.max ? undefined : slider.valueAsNumber;
  refresh();
};

poll();
setInterval(() => document.hidden || poll(), POLL_MS);
