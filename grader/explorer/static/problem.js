// The notice at the top of a page, which says why there is nothing to draw.
import { one } from "/web/dom.js";

/** @import { Problem } from "/web/api.js" */

/** @type {Record<string, string>} */
const HEADINGS = { stub: "Still to write", code: "Your code needs a look", stopped: "Stopped" };

/** @type {(error: unknown) => void} */
export function drawProblem(error) {
  const { kind, message } = /** @type {Problem} */ (error);
  one("#problem h2").textContent = HEADINGS[kind] ?? "Nothing to show";
  one("#problem pre").textContent = message;
  one("#problem p").hidden = !["stub", "code"].includes(kind);
  one("#problem").hidden = false;
}
