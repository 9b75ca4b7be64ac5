// Holds what is chosen, asks the server about it, and hands each answer to the part that draws it.
import { oneAtATime, send } from "./api.js";
import { $, counted, element, fill, label } from "./dom.js";
import { drawFollowers } from "./followers.js";
import { drawMap } from "./map.js";
import { drawProblem } from "./problem.js";
import { addSentence } from "./sentences.js";
import { drawRemoved, drawTexts } from "./texts.js";

const POLL_MS = 700;
const PATIENCE_MS = 10_000;  // A server that has been paused refuses nothing, and never answers.
const MAX_PATH = 500;

let state = null;  // What the server has: the texts, the models and a version of the code.
let drawn = null;  // The view that is on the page.
let learned = "";  // What the texts' figures were last drawn for.
let searchProblem = null;  // It lasts, though the map is drawn, until the model learns again.
let hasStopped = false;
let sentenceStart = [];
const jobs = new Set();
// A raw path was typed, or walked in another model, so each model splits it in its own way.
const chosen = { model: null, size: 1, path: [], at: 0, is_raw: false };

function ask(topic, details = {}) {
  const temperature = $("#temperature").valueAsNumber;
  const question = { ...chosen, model: chosen.model.file, temperature, ...details };
  return send("POST", topic, JSON.stringify(question));
}

// Marks the page as busy during a job, and shows why it failed. A job for a model counts only
// while that model is chosen.
async function working(task, model = null) {
  const job = { isShown: () => !model || model === chosen.model };
  jobs.add(job);
  showStatus();
  try {
    await task();
  } catch (error) {
    if (job.isShown()) showProblem(error);
  } finally {
    jobs.delete(job);
    showStatus();
  }
}

// Gives each model a queue of its own for a task, so that one that hangs holds up no other.
function forChosenModel(task) {
  const queues = new Map();
  return () => {
    const { model } = chosen;
    if (!queues.has(model)) {
      queues.set(model, oneAtATime((isRepeated) => model === chosen.model
        && working(() => task(() => isRepeated() || model !== chosen.model), model)));
    }
    return queues.get(model)();
  };
}

function showStatus() {
  const isBusy = !hasStopped && [...jobs].some((job) => job.isShown());
  Object.assign($("main"), { ariaBusy: isBusy, inert: hasStopped });
  const following = isBusy ? "Working…" : `Following your edits in ${state?.folder}`;
  $("#status").textContent = hasStopped ? "Stopped" : following;
}

function showProblem(error) {
  drawProblem(error);
  $("#problem").scrollIntoView({ block: "nearest" });
}

const refresh = forChosenModel(async (isOutdated) => {
  const { texts, code } = state;
  const wanted = JSON.stringify([code, texts, chosen.model.file, chosen.size]);
  try {
    if (wanted !== learned) {
      learned = "";
      searchProblem = null;
      drawTexts(texts, [], removeText);
      const growth = await ask("growth");
      if (isOutdated()) return;
      drawTexts(texts, growth, removeText);
      learned = wanted;
      suggest();
    }
    const view = await ask("view");
    if (isOutdated()) return;
    if (searchProblem) drawProblem(searchProblem);
    else $("#problem").hidden = true;
    keepingFocus(() => draw(view));
  } catch (error) {
    if (isOutdated()) return;
    keepingFocus(() => draw(null));
    throw error;
  }
});

// At a dead end there is no bar left to hold the focus, and after a fault there is no map either.
function keepingFocus(redraw) {
  const hadFocus = $("main").contains(document.activeElement);
  redraw();
  if (hadFocus && (document.activeElement === document.body || document.activeElement.disabled)) {
    ($("#map .here") ?? $("#typed")).focus({ preventScroll: true });
  }
}

function draw(view) {
  drawn = view && { view, size: chosen.size };
  $("#write-here").disabled = !view || !chosen.model.takesStart;
  $("#write-any").disabled = !view;
  if (!view) {
    learned = "";
    for (const stale of ["#map", "#bars", "#suggestions", "#suggestions-title",
      "#followers-summary"]) $(stale).replaceChildren();
    $("#followers-title").textContent = "Followers";
    return;
  }
  drawMap(view, chosen.size, walk);
  drawFollowers(view, chosen.size, chosen.model.neural, walk);
}

function walk(path, at = path.length - 1, isRaw = false) {
  const dropped = Math.max(0, path.length - MAX_PATH);
  Object.assign(chosen, { path: path.slice(dropped), at: Math.max(0, at - dropped), is_raw: isRaw });
  const kept = { ...chosen, model: chosen.model.file, typed: $("#typed").value };
  sessionStorage.setItem("chosen", JSON.stringify(kept));  // For a reload.
  return refresh();
}

// In a phrase, only the last token is looked up. The others lead to it.
const suggest = forChosenModel(async (isOutdated) => {
  const typed = $("#typed").value.trim().toLowerCase();
  const { starting, words, tokens = [] } = await ask("suggest", { typed }).catch((error) => {
    if (!isOutdated()) {
      searchProblem = error;
      for (const stale of ["#suggestions", "#suggestions-title"]) $(stale).replaceChildren();
    }
    throw error;
  });
  if (isOutdated()) return;
  const titles = typed ? ["No such word in your texts", "Matches"] : ["", "Commonest words"];
  $("#suggestions-title").textContent = starting ? "Starting words" : titles[+(words.length > 0)];
  const pick = (word) => {
    const path = word === tokens.at(-1) ? typed.split(/\s+/) : [...tokens.slice(0, -1), word];
    walk(path, path.length - 1, true);
  };
  fill($("#suggestions"), words.map((word) => element("button", {
    type: "button", className: "word", onclick: () => pick(word),
  }, label(word))));
});

const writeSentence = forChosenModel(async () => {
  const { model, size } = chosen;
  const sentence = await ask("write", { path: sentenceStart });
  const origin = state.models.length > 1 || model.sizes.length > 1 ? describe(model, size) : "";
  const show = () => choose(model, size, { ...sentence, is_raw: false });
  addSentence(sentence, origin, show);
  if (model === chosen.model && size === chosen.size) await show();
});

function write(start) {
  sentenceStart = start;
  writeSentence();
}

function describe(model, size) {
  return `${model.title}, ${model.neural ? `temperature ${$("output").value}`
    : `${counted(size, "word")} of context`}`;
}

function choose(model, size, { path, at, is_raw }) {
  Object.assign(chosen, { model, size });
  for (const input of document.querySelectorAll("header input")) {
    input.checked = input.value === model.file || input.value === String(size);
  }
  $("#neural").hidden = $("#network-note").hidden = !model.neural;
  showStatus();
  return walk(path, at, is_raw);
}

function offer(fieldset, choices) {
  fieldset.hidden = choices.length < 2;
  fieldset.lastChild.replaceChildren(...choices.map(({ value, text, onchange }) =>
    element("label", {}, element("input", { type: "radio", name: fieldset.id, value, onchange }),
      element("span", {}, text))));
}

function setUp({ models, first, books, network, tokens }) {
  $("#to-tokens").hidden = !tokens;
  const sizeFor = ({ sizes }, size) => (sizes.includes(size) ? size : sizes[0]);
  const widest = [...models].sort((one, other) => other.sizes.length - one.sizes.length);
  const modelFor = (size) => [chosen.model, ...widest].find(({ sizes }) => sizes.includes(size));
  const change = (model, size) =>
    choose(model, size, { ...chosen, is_raw: chosen.is_raw || model !== chosen.model });
  offer($("#models"), models.map((model) => ({
    value: model.file, text: `${model.part}: ${model.title}`,
    onchange: () => change(model, sizeFor(model, chosen.size)),
  })));
  offer($("#sizes"), [...new Set(models.flatMap(({ sizes }) => sizes))].sort().map((size) => ({
    value: size, text: size, onchange: () => change(modelFor(size), size),
  })));
  $("#book").replaceChildren(...books.map(([value, title]) => element("option", { value }, title)));
  $("#network-note").textContent = network ? `The network is the one saved in ${network}.`
    : "Your code trained a small network on the start of each text.";
  const kept = JSON.parse(sessionStorage.getItem("chosen")) ?? { ...chosen, typed: "" };
  const named = (name) => models.find(({ file }) => file === name);
  const model = named(kept.model) ?? named(first);
  $("#typed").value = kept.typed;
  return choose(model, sizeFor(model, kept.size), kept);
}

const poll = oneAtATime(async () => {
  const [before, hadStopped] = [state, hasStopped];
  try {
    state = await send("GET", "state", null, AbortSignal.timeout(PATIENCE_MS));
    hasStopped = false;
  } catch (error) {
    if (state) state = { ...state, code: "" };  // So that the page recovers if the server does.
    hasStopped = error.kind === "stopped";
    if (!hadStopped) showProblem(error);
    return showStatus();
  }
  if (JSON.stringify(before) === JSON.stringify(state)) return;
  drawRemoved(state.removed, restoreText);
  if (before) refresh();
  else setUp(state);
});

// Each request has its own message, so that one bad file does not hold up the others.
const changeTexts = (requests) => working(async () => {
  const problems = [];
  for (const request of requests) {
    await send(...request).catch(({ problem }) => problems.push(problem));
  }
  $("#text-problem").textContent = problems.join("\n");
  await poll();
  if (problems.length) $("#text-problem").scrollIntoView({ block: "nearest" });
});

function changeText(method, id) {
  $("#book").focus({ preventScroll: true });  // The button that has the focus is about to go.
  changeTexts([[method, `texts/${id}`]]);
}

const removeText = (id) => changeText("DELETE", id);
const restoreText = (id) => changeText("PUT", id);

$("#add").onsubmit = (event) => {
  event.preventDefault();
  changeTexts([["POST", `books/${encodeURIComponent($("#book").value)}`]]);
};
$("#pick").onclick = () => $("#files").click();
$("#files").onchange = async ({ target }) => {
  await changeTexts([...target.files].map((file) =>
    ["POST", `texts?${new URLSearchParams({ name: file.name })}`, file]));
  target.value = "";
};
$("#typed").oninput = suggest;
$("#search").onsubmit = (event) => {
  event.preventDefault();
  const { model } = chosen;
  working(async () => {
    await suggest();
    if (model === chosen.model) $("#suggestions button")?.click();
  }, model);
};
$("#write-here").onclick = () => write(drawn.view.path.slice(0, drawn.view.at + 1));
$("#write-any").onclick = () => write([]);
$("#temperature").oninput = ({ target }) => {
  $("output").value = target.valueAsNumber.toFixed(1);
  refresh();
};
addEventListener("resize", () => drawn && drawMap(drawn.view, drawn.size, walk));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === $("#typed")) return;
  event.preventDefault();
  $("#typed").select();
  $("#typed").focus();
});

poll();
setInterval(() => document.hidden || poll(), POLL_MS);
