// Small helpers. Students' text only ever reaches the page escaped, or as text nodes.
export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function on(type, selector, handle) {
  document.addEventListener(type, event => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

export function parsed(html) {
  return make("template", {innerHTML: html}).content;
}

// Spells text without case or accents, so that "jose" finds José.
export function folded(text) {
  const plain = {ø: "o", ł: "l", đ: "d", ß: "ss", æ: "ae", ı: "i"};
  return text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")
    .replace(/[øłđßæı]/g, letter => plain[letter]);
}

// Each word must begin a word of the text, so that "Ade" does not find "graded". Scripts without
// spaces, and numbers, match anywhere.
export function matcher(query) {
  const words = folded(query).split(/[\s,]+/).map(word => new RegExp(
    (/^[a-z]/.test(word) ? "(?<![a-z])" : "") + word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")));
  return text => words.every(word => word.test(text));
}

// What the server wrote into an element for the forms at it or within it.
export const fieldsOf = element => JSON.parse(element?.dataset.fields ?? "{}");
