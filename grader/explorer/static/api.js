// Requests to the server. One that fails throws { problem, kind }.

const STOPPED = "The explorer has stopped. Run `slm explore` again.";

export async function send(method, route, body, signal) {
  let response, answer;
  try {
    response = await fetch(`/api/${route}`, { method, body, signal });
    answer = await response.json();
  } catch {
    throw { problem: STOPPED, kind: "stopped" };
  }
  if (!response.ok) throw answer;
  return answer;
}

// Runs a task one at a time. Calls that come meanwhile, as from a slider, become one more run.
export function oneAtATime(task) {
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
