// Matches what is typed in a search box against names and comments.

/** @type {Record<string, string>} */
const PLAIN = {ø: "o", ł: "l", đ: "d", ß: "ss", æ: "ae", ı: "i"};

// Spells text without case or accents, so that "jose" finds José.
/** @param {string} text */
export function folded(text) {
  return text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")
    .replace(/[øłđßæı]/g, letter => PLAIN[letter]);
}

// Each word must begin a word of the text, so that "Ade" does not find "graded". Scripts without
// spaces, and numbers, match anywhere.
/** @type {(query: string) => (text: string) => boolean} */
export function matcher(query) {
  const words = folded(query).split(/[\s,]+/).map(word => new RegExp(
    (/^[a-z]/.test(word) ? "(?<![a-z])" : "") + word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")));
  return text => words.every(word => word.test(text));
}
