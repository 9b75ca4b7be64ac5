// Finds and builds elements. A string becomes a text node, so users' text can only be text.

/** @type {<T extends Element = HTMLElement>(selector: string, within?: ParentNode) => T} */
export const one = (selector, within = document) => within.querySelector(selector);

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} within
 */
export const all = (selector, within = document) =>
  /** @type {T[]} */ ([...within.querySelectorAll(selector)]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Listens at the document, and so also hears elements that are added later.
 * @template {keyof DocumentEventMap} Type
 * @template {Element} [T=HTMLElement]
 * @param {Type} type
 * @param {string} selector
 * @param {(element: T, event: DocumentEventMap[Type]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, event => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(/** @type {T} */ (element), event);
  });
}
