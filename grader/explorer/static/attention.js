// Draws each head as a grid, and the chosen head's shares on the text itself.
import { all, make, one } from "/web/dom.js";
import { fill, label } from "./widgets.js";

/** @import { Heads } from "./shapes.js" */

const chosen = { block: 0, head: 0, token: Infinity };
/** @type {(share: number) => string} */
const percent = (share) => `${Math.round(100 * share)}%`;

/** @type {(answer: Heads) => void} */
export function drawAttention(answer) {
  const { tokens, blocks, is_cut: isCut } = answer;
  if (!blocks.length) return clearAttention();
  if (!blocks[chosen.block]?.[chosen.head]) Object.assign(chosen, { block: 0, head: 0 });
  const at = Math.min(chosen.token, tokens.length - 1);
  const shares = blocks[chosen.block][chosen.head][at];
  /** @type {(isChosen: boolean, choice: object, ...children: (Node | string)[]) => HTMLElement} */
  const button = (isChosen, choice, ...children) => make("button", {
    ariaPressed: String(isChosen),
    onclick: () => {
      Object.assign(chosen, choice);
      drawAttention(answer);
    },
  }, ...children);

  // A share for a later token is a fault in the mask, and is shown like any other.
  const words = tokens.map(({ text }, token) => {
    const isUnseen = token > at && !shares[token];
    const made = button(token === at, { token }, label(text),
      make("small", {}, isUnseen ? "later" : percent(shares[token])));
    made.classList.toggle("unseen", isUnseen);
    made.style.setProperty("--share", percent(shares[token]));
    return made;
  });
  fill(one("#looking"), words, words[at]);

  const rows = blocks.map((heads, block) => make("div", {}, ...heads.map((grid, head) =>
    button(block === chosen.block && head === chosen.head, { block, head }, picture(grid),
      `Block ${block}, head ${head}`))));
  fill(one("#heads"), rows, all("button", rows[chosen.block])[chosen.head]);

  const most = tokens[shares.indexOf(Math.max(...shares))];
  one("#attention-summary").textContent = `In block ${chosen.block}, head ${chosen.head}, `
    + `“${label(tokens[at].text)}” looks most at “${label(most.text)}”.`
    + (isCut ? ` Only the first ${tokens.length} tokens are shown.` : "");
}

export function clearAttention() {
  for (const stale of ["#looking", "#heads", "#attention-summary"]) one(stale).replaceChildren();
}

/** @type {(grid: number[][]) => HTMLCanvasElement} */
function picture(grid) {
  const canvas = make("canvas", { width: grid.length, height: grid.length });
  const pen = canvas.getContext("2d");
  pen.fillStyle = getComputedStyle(document.body).getPropertyValue("--lit");
  grid.forEach((shares, row) => shares.forEach((share, column) => {
    pen.globalAlpha = Math.sqrt(share);  // The root lets a small share show.
    pen.fillRect(column, row, 1, 1);
  }));
  return canvas;
}
