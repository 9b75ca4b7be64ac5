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

export function matcher(query) {
  const words = folded(query).split(/[\s,]+/);
  return text => words.every(word => text.includes(word));
}
