// The small parts that both pages are drawn from: shapes, bars, labels and groups of buttons.
import { all, make, one } from "/web/dom.js";

/** @type {(tag: string, attributes: Record<string, unknown>) => SVGElement} */
export function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  return made;
}

/** @type {(share: number, className: string) => HTMLElement} */
export function bar(share, className) {
  const made = make("span", { className: `bar ${className}` });
  made.style.width = `${100 * share}%`;
  return made;
}

/** @type {(value: number) => string} */
export const number = (value) => value.toLocaleString("en");
/** @type {(value: number, noun: string) => string} */
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

// A faulty tokenizer makes tokens that cannot be seen, and those are the ones to show.
/** @type {(word: string) => string} */
export function label(word) {
  /** @param {string} char */
  const escape = (char) => (char === " " ? "␣" : `\\u{${char.codePointAt(0).toString(16)}}`);
  return word.slice(0, 200).replace(/[\p{Cc}\p{Cf}\s]/gu, escape) || '""';
}

// Puts buttons in a group that is one stop for Tab, and keeps the focus there if it was there.
/** @type {(group: HTMLElement, children: Node[], current?: HTMLElement) => void} */
export function fill(group, children, current = null) {
  const hadFocus = group.contains(document.activeElement);
  group.replaceChildren(...children);
  current ??= one("button", group);
  for (const button of all("button", group)) {
    button.tabIndex = button === current ? 0 : -1;
  }
  if (hadFocus) current?.focus({ preventScroll: true });
  group.onkeydown = (event) => moveFocus(group, event);
}

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(group: HTMLElement, event: KeyboardEvent) => void} */
function moveFocus(group, event) {
  if (!(event.key in DIRECTIONS) || event.altKey) return;
  event.preventDefault();
  const [right, down] = DIRECTIONS[event.key];
  const focused = /** @type {HTMLElement} */ (event.target);
  const from = centre(focused);
  /** @param {Element} button */
  const distance = (button) => {
    const [x, y] = centre(button).map((value, axis) => value - from[axis]);
    const along = x * right + y * down;
    return along > 2 ? along + 3 * Math.abs(x * down + y * right) : Infinity;
  };
  const [nearest] = all("button", group)
    .filter((button) => distance(button) < Infinity)
    .sort((some, other) => distance(some) - distance(other));
  if (!nearest) return;
  focused.tabIndex = -1;
  nearest.tabIndex = 0;
  nearest.focus();
}

/** @type {(button: Element) => [number, number]} */
function centre(button) {
  const box = button.getBoundingClientRect();
  return [box.left + box.width / 2, box.top + box.height / 2];
}
