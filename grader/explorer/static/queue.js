// Runs a task one at a time. Calls that come meanwhile, as from a slider, become one more run.

/** @typedef {(isOutdated: () => boolean) => unknown} Task */

/** @param {Task} task */
export function oneAtATime(task) {
  /** @type {Promise<void>} */
  let running = null;
  let again = false;
  return () => {
    again = true;
    running ??= (async () => {
      try {
        while (again) {
          again = false;
          await task(() => again);
        }
      } finally {
        running = null;
      }
    })();
    return running;
  };
}
