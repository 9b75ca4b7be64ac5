// Holds what is chosen, asks the server about it, and hands each answer to the part that draws it.
import { post, request } from "/web/api.js";
import { all, make, one } from "/web/dom.js";
import { drawFollowers } from "./followers.js";
import { drawMap } from "./map.js";
import { drawProblem } from "./problem.js";
import { oneAtATime } from "./queue.js";
import { addSentence } from "./sentences.js";
import { drawRemoved, drawTexts } from "./texts.js";
import { counted, fill, label } from "./widgets.js";

/**
 * @import { Problem } from "/web/api.js"
 * @import { Task } from "./queue.js"
 * @import { Model, State, Suggestions, View } from "./shapes.js"
 * @typedef {{path: string[], at: number, is_raw: boolean}} Position
 */

const POLL_MS = 700;
const PATIENCE_MS = 10_000;  // A server that has been paused refuses nothing, and never answers.
const MAX_PATH = 500;

/** @type {HTMLInputElement} */
const searchBox = one("#typed");
/** @type {HTMLInputElement} */
const slider = one("#temperature");
/** @type {HTMLSelectElement} */
const bookList = one("#book");
/** @type {HTMLInputElement} */
const filePicker = one("#files");

/** @type {State} */
let state = null;  // What the server has: the texts, the models and a version of the code.
/** @type {{view: View, size: number}} */
let drawn = null;  // The view that is on the page.
let learned = "";  // What the texts' figures were last drawn for.
/** @type {Problem} */
let searchProblem = null;  // It lasts, though the map is drawn, until the model learns again.
let hasStopped = false;
/** @type {string[]} */
let sentenceStart = [];
/** @type {Set<{isShown: () => boolean}>} */
const jobs = new Set();
// A raw path was typed, or walked in another model, so each model splits it in its own way.
/** @type {Position & {model: Model, size: number}} */
const chosen = { model: null, size: 1, path: [], at: 0, is_raw: false };

/** @type {(topic: string, details?: object) => Promise<any>} */
function ask(topic, details = {}) {
  const temperature = slider.valueAsNumber;
  const question = { ...chosen, model: chosen.model.file, temperature, ...details };
  return post(`/api/${topic}`, question);
}

// Marks the page as busy during a job, and shows why it failed. A job for a model counts only
// while that model is chosen.
/** @type {(task: () => unknown, model?: Model) => Promise<void>} */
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
/** @type {(task: Task) => () => Promise<void>} */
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
  Object.assign(one("main"), { ariaBusy: isBusy, inert: hasStopped });
  const following = isBusy ? "Working…" : `Following your edits in ${state?.folder}`;
  one("#status").textContent = hasStopped ? "Stopped" : following;
}

/** @type {(error: unknown) => void} */
function showProblem(error) {
  drawProblem(error);
  one("#problem").scrollIntoView({ block: "nearest" });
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
    else one("#problem").hidden = true;
    keepingFocus(() => draw(view));
  } catch (error) {
    if (isOutdated()) return;
    keepingFocus(() => draw(null));
    throw error;
  }
});

// At a dead end there is no bar left to hold the focus, and after a fault there is no map either.
/** @type {(redraw: () => void) => void} */
function keepingFocus(redraw) {
  const hadFocus = one("main").contains(document.activeElement);
  redraw();
  if (hadFocus && (document.activeElement.matches("body, :disabled"))) {
    (one("#map .here") ?? searchBox).focus({ preventScroll: true });
  }
}

/** @type {(view: View) => void} */
function draw(view) {
  drawn = view && { view, size: chosen.size };
  one("#write-here").toggleAttribute("disabled", !view || !chosen.model.takesStart);
  one("#write-any").toggleAttribute("disabled", !view);
  if (!view) {
    learned = "";
    for (const stale of ["#map", "#bars", "#suggestions", "#suggestions-title",
      "#followers-summary"]) one(stale).replaceChildren();
    one("#followers-title").textContent = "Followers";
    return;
  }
  drawMap(view, chosen.size, walk);
  drawFollowers(view, chosen.size, chosen.model.neural, walk);
}

/** @type {(path: string[], at?: number, isRaw?: boolean) => Promise<void>} */
function walk(path, at = path.length - 1, isRaw = false) {
  const dropped = Math.max(0, path.length - MAX_PATH);
  Object.assign(chosen, { path: path.slice(dropped), at: Math.max(0, at - dropped), is_raw: isRaw });
  const kept = { ...chosen, model: chosen.model.file, typed: searchBox.value };
  sessionStorage.setItem("chosen", JSON.stringify(kept));  // For a reload.
  return refresh();
}

// In a phrase, only the last token is looked up. The others lead to it.
const suggest = forChosenModel(async (isOutdated) => {
  const typed = searchBox.value.trim().toLowerCase();
  /** @type {Suggestions} */
  const { starting, words, tokens = [] } = await ask("suggest", { typed }).catch((error) => {
    if (!isOutdated()) {
      searchProblem = error;
      for (const stale of ["#suggestions", "#suggestions-title"]) one(stale).replaceChildren();
    }
    throw error;
  });
  if (isOutdated()) return;
  const titles = typed ? ["No such word in your texts", "Matches"] : ["", "Commonest words"];
  one("#suggestions-title").textContent = starting ? "Starting words" : titles[+(words.length > 0)];
  /** @type {(word: string) => void} */
  const pick = (word) => {
    const path = word === tokens.at(-1) ? typed.split(/\s+/) : [...tokens.slice(0, -1), word];
    walk(path, path.length - 1, true);
  };
  fill(one("#suggestions"), words.map((word) => make("button", {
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

/** @type {(start: string[]) => void} */
function write(start) {
  sentenceStart = start;
  writeSentence();
}

/** @type {(model: Model, size: number) => string} */
function describe(model, size) {
  return `${model.title}, ${model.neural ? `temperature ${one("output").textContent}`
    : `${counted(size, "word")} of context`}`;
}

/** @type {(model: Model, size: number, position: Position) => Promise<void>} */
function choose(model, size, { path, at, is_raw }) {
  Object.assign(chosen, { model, size });
  /** @type {HTMLInputElement[]} */
  const inputs = all("header input");
  for (const input of inputs) {
    input.checked = input.value === model.file || input.value === String(size);
  }
  one("#neural").hidden = one("#network-note").hidden = !model.neural;
  showStatus();
  return walk(path, at, is_raw);
}

/** @type {(fieldset: HTMLElement, choices: {value: string, text: string, onchange(): void}[]) => void} */
function offer(fieldset, choices) {
  fieldset.hidden = choices.length < 2;
  fieldset.lastElementChild.replaceChildren(...choices.map(({ value, text, onchange }) =>
    make("label", {}, make("input", { type: "radio", name: fieldset.id, value, onchange }),
      make("span", {}, text))));
}

/** @type {(state: State) => Promise<void>} */
function setUp({ models, first, books, network, tokens }) {
  one("#to-tokens").hidden = !tokens;
  /** @type {(model: Model, size: number) => number} */
  const sizeFor = ({ sizes }, size) => (sizes.includes(size) ? size : sizes[0]);
  const widest = [...models].sort((some, other) => other.sizes.length - some.sizes.length);
  /** @type {(size: number) => Model} */
  const modelFor = (size) => [chosen.model, ...widest].find(({ sizes }) => sizes.includes(size));
  /** @type {(model: Model, size: number) => Promise<void>} */
  const change = (model, size) =>
    choose(model, size, { ...chosen, is_raw: chosen.is_raw || model !== chosen.model });
  offer(one("#models"), models.map((model) => ({
    value: model.file, text: `${model.part}: ${model.title}`,
    onchange: () => change(model, sizeFor(model, chosen.size)),
  })));
  offer(one("#sizes"), [...new Set(models.flatMap(({ sizes }) => sizes))].sort().map((size) => ({
    value: String(size), text: String(size), onchange: () => change(modelFor(size), size),
  })));
  bookList.replaceChildren(...books.map(([value, title]) => make("option", { value }, title)));
  one("#network-note").textContent = network ? `The network is the one saved in ${network}.`
    : "Your code trained a small network on the start of each text.";
  const kept = JSON.parse(sessionStorage.getItem("chosen")) ?? { ...chosen, typed: "" };
  /** @type {(name: string) => Model} */
  const named = (name) => models.find(({ file }) => file === name);
  const model = named(kept.model) ?? named(first);
  searchBox.value = kept.typed;
  return choose(model, sizeFor(model, kept.size), kept);
}

const poll = oneAtATime(async () => {
  const [before, hadStopped] = [state, hasStopped];
  try {
    state = await request("/api/state", { signal: AbortSignal.timeout(PATIENCE_MS) });
    hasStopped = false;
  } catch (error) {
    if (state) state = { ...state, code: "" };  // So that the page recovers if the server does.
    hasStopped = /** @type {Problem} */ (error).kind === "stopped";
    if (!hadStopped) showProblem(error);
    return showStatus();
  }
  if (JSON.stringify(before) === JSON.stringify(state)) return;
  drawRemoved(state.removed, restoreText);
  if (before) refresh();
  else setUp(state);
});

// Each request has its own message, so that one bad file does not hold up the others.
/** @type {(requests: [method: string, route: string, body?: File][]) => Promise<void>} */
const changeTexts = (requests) => working(async () => {
  /** @type {string[]} */
  const problems = [];
  for (const [method, route, body] of requests) {
    await request(`/api/${route}`, { method, body }).catch(({ message }) => problems.push(message));
  }
  one("#text-problem").textContent = problems.join("\n");
  await poll();
  if (problems.length) one("#text-problem").scrollIntoView({ block: "nearest" });
});

/** @type {(method: string, id: string) => void} */
function changeText(method, id) {
  bookList.focus({ preventScroll: true });  // The button that has the focus is about to go.
  changeTexts([[method, `texts/${id}`]]);
}

/** @type {(id: string) => void} */
const removeText = (id) => changeText("DELETE", id);
/** @type {(id: string) => void} */
const restoreText = (id) => changeText("PUT", id);

one("#add").onsubmit = (event) => {
  event.preventDefault();
  changeTexts([["POST", `books/${encodeURIComponent(bookList.value)}`]]);
};
one("#pick").onclick = () => filePicker.click();
filePicker.onchange = async () => {
  await changeTexts([...filePicker.files].map((file) =>
    ["POST", `texts?${new URLSearchParams({ name: file.name })}`, file]));
  filePicker.value = "";
};
searchBox.oninput = suggest;
one("#search").onsubmit = (event) => {
  event.preventDefault();
  const { model } = chosen;
  working(async () => {
    await suggest();
    if (model === chosen.model) one("#suggestions button")?.click();
  }, model);
};
one("#write-here").onclick = () => write(drawn.view.path.slice(0, drawn.view.at + 1));
one("#write-any").onclick = () => write([]);
slider.oninput = () => {
  one("output").textContent = slider.valueAsNumber.toFixed(1);
  refresh();
};
addEventListener("resize", () => drawn && drawMap(drawn.view, drawn.size, walk));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
});

poll();
setInterval(() => document.hidden || poll(), POLL_MS);
