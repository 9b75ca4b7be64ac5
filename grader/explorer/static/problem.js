// The notice at the top of a page, which says why there is nothing to draw.
import { $ } from "./dom.js";

const HEADINGS = { stub: "Still to write", code: "Your code needs a look", stopped: "Stopped" };

export function drawProblem({ problem, kind, message }) {
  $("#problem h2").textContent = HEADINGS[kind] ?? "Nothing to show";
  $("#problem pre").textContent = problem ?? message;
  $("#problem p").hidden = !["stub", "code"].includes(kind);
  $("#problem").hidden = false;
}
