// Asking the worker. A refusal becomes an Error that carries the worker's own words.

export function get(path, parameters = {}, signal = undefined) {
  return ask(`${path}?${queryString(parameters)}`, { signal });
}

export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return ask(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Without the empty values. */
export function queryString(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return new URLSearchParams(given).toString();
}

export const unreachable = () =>
  Object.assign(new Error("The worker doesn't answer. Run `memlog open` to start it."), {
    isUnreachable: true,
  });

/** An answer that is not JSON comes from a crash, or from what has taken the worker's port. */
async function ask(path, options) {
  const url = new URL(path, `${location.origin}/viewer/api/`);
  const response = await fetch(url, { cache: "no-store", ...options }).catch(unlessAborted);
  const answer = await response?.json().catch(unlessAborted);
  if (response?.ok && answer) return answer;
  if (response?.status === 500)
    throw new Error("The worker failed. See logs/worker.log in memlog's home.");
  if (!answer?.error) throw unreachable();
  throw Object.assign(new Error(answer.error), { issues: answer.issues, status: response.status });
}

function unlessAborted(error) {
  if (error.name === "AbortError") throw error;
}
