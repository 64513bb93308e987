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

async function ask(path, options) {
  const url = new URL(path, `${location.origin}/viewer/api/`);
  const response = await fetch(url, { cache: "no-store", ...options }).catch((error) => {
    if (error.name === "AbortError") throw error;
    const message = "The worker doesn't answer. Run `memlog open` to start it.";
    throw Object.assign(new Error(message), { isUnreachable: true });
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  const message = refusal.error ?? "The worker failed. See logs/worker.log in memlog's home.";
  throw Object.assign(new Error(message), { issues: refusal.issues, status: response.status });
}
