// The types of the server's answers, as in shapes.py and Explorer.state. No page loads this file.
export {};

/**
 * @typedef {{id: string, name: string}} Text
 * @typedef {{file: string, part: string, title: string, sizes: number[], neural: boolean,
 *   takesStart: boolean}} Model
 * @typedef {{folder: string, code: string, texts: Text[], removed: Text[], network: string,
 *   first: string, tokens: {attention: boolean, saved: string}, models: Model[],
 *   books: [string, string][]}} State
 * @typedef {{words: number, roads: number}} Size
 * @typedef {{starting: boolean, words: string[], tokens?: string[]}} Suggestions
 * @typedef {{word: string, count: number, chance: number}} Follower
 * @typedef {{total: number, different: number, followers: Follower[]}} NextWords
 * @typedef {{path: string[], at: number, first: number, steps: NextWords[],
 *   beyond: NextWords[]}} View
 * @typedef {{path: string[], first: number, at: number, copied: [number, number]}} Sentence
 * @typedef {{id: number, text: string}} Token
 * @typedef {{tokens: Token[], merges: number, comes_back: boolean}} Tokens
 * @typedef {{tokens: Token[], blocks: number[][][][], is_cut: boolean}} Heads
 */
