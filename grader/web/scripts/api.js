// Requests to the page's own server. The page says in <html data-stopped> how to start that again.

/** @typedef {Error & {status?: number, kind?: string}} Problem */

/**
 * Returns the reply's JSON, or else its text. Throws a Problem if there is none, or it is a refusal.
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function request(path, options) {
  let reply, body;
  try {
    reply = await fetch(path, options);
    const isJson = reply.headers.get("Content-Type") === "application/json";
    body = await (isJson ? reply.json() : reply.text());
  } catch {
    throw Object.assign(new Error(document.documentElement.dataset.stopped), {kind: "stopped"});
  }
  if (reply.ok) return body;
  throw Object.assign(new Error(body.problem ?? body), {status: reply.status, kind: body.kind});
}

/** @type {(path: string, value: object) => Promise<any>} */
export const post = (path, value) => request(
  path, {method: "POST", body: JSON.stringify(value), headers: {"Content-Type": "application/json"}});
