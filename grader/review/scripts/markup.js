// Reads what the server wrote. Students' text is already escaped in it.
import {make} from "dom";

/**
 * What an element holds for the forms at it or within it. The scripts read only these.
 * @typedef {{student?: string, part?: string, version?: string, action?: string, comment?: string,
 *   mistake?: string, members?: string[], file?: string, line?: number, replaces?: string}} Fields
 */

/** @type {(element?: HTMLElement) => Fields} */
export const fieldsOf = element => JSON.parse(element?.dataset.fields ?? "{}");

/** @param {string} html */
export const parsed = html => make("template", {innerHTML: html}).content;
