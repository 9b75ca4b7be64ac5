// The page of tokens and attention: asks about the typed text whenever it or the code changes.
import { oneAtATime, send } from "./api.js";
import { clearAttention, drawAttention } from "./attention.js";
import { $, counted, element, label } from "./dom.js";
import { drawProblem } from "./problem.js";

const POLL_MS = 700;
const PATIENCE_MS = 10_000;

let state = null;  // What the server has: the texts, the parts and a version of the code.
let merges;  // How many to apply. Until the slider is moved, all of them.

const refresh = oneAtATime(async (isOutdated) => {
  const text = $("#text").value.toWellFormed();
  const ask = (topic) => send("POST", topic, JSON.stringify({ text, merges }));
  let tokens = null;
  showStatus(true);
  try {
    tokens = await ask("tokens");
    drawTokens(tokens, text);
    if (state.tokens.attention && !isOutdated()) drawAttention(await ask("attention"));
    $("#problem").hidden = true;
  } catch (error) {
    if (!tokens) for (const stale of ["#tokens", "#tokens-summary"]) $(stale).replaceChildren();
    clearAttention();
    drawProblem(error);
  }
  showStatus(isOutdated());
});

function showStatus(isBusy) {
  $("main").ariaBusy = isBusy;
  $("#status").textContent = isBusy ? "Working…" : `Following your edits in ${state?.folder}`;
  if (!state) $("#status").textContent = "Stopped";
}

function drawTokens({ tokens, merges: learned, comes_back: comesBack }, text) {
  $("#merges").max = learned;
  $("#merges").value = merges ?? learned;
  $("output").value = `${$("#merges").value} of ${learned}`;
  $("#tokens").replaceChildren(...tokens.map(({ id, text }) => element("li",
    { className: id < 256 ? "" : "merged" }, label(text), element("small", {}, id))));
  const bytes = new TextEncoder().encode(text).length;
  $("#tokens-summary").textContent = `${counted([...text].length, "character")}, `
    + `${counted(bytes, "byte")}, ${counted(tokens.length, "token")}. `
    + (comesBack ? "Decoding gives the text back." : "Decoding does not give the text back!");
}

function describeSource({ texts, tokens: { saved, attention } }) {
  if (saved) return `The merges and the transformer are those saved in ${saved}.`;
  return `Your code learned the merges${attention ? " and trained a small transformer" : ""} on `
    + `${texts.map(({ name }) => name).join(", ")}.`;
}

const poll = oneAtATime(async () => {
  const before = state;
  try {
    state = await send("GET", "state", null, AbortSignal.timeout(PATIENCE_MS));
  } catch (error) {
    state = null;  // So that the page recovers if the server does.
    if (before) drawProblem(error);
    return showStatus(false);
  }
  if (JSON.stringify(before) === JSON.stringify(state)) return;
  $("#to-map").hidden = !state.models.length;
  $("#attention").hidden = !state.tokens.attention;
  $("#source").textContent = describeSource(state);
  refresh();
});

$("#text").oninput = refresh;
$("#merges").oninput = ({ target }) => {
  merges = target.value === target.max ? undefined : target.valueAsNumber;
  refresh();
};

poll();
setInterval(() => document.hidden || poll(), POLL_MS);
