// The address holds all that a view shows: #/view/argument?project=…

import { queryString } from "./api.js";

// Addresses that lead to a part of another view.
const FORMER = new Map([
  ["instructions", { kind: "preference" }],
  ["memories", { kind: "memory" }],
]);

export function current() {
  const [, name, argument, query] = location.hash.match(/^#?\/*([^/?]*)\/*([^?]*?)\/*(\?.*)?$/);
  return {
    name: !name || FORMER.has(name) ? "knowledge" : name,
    argument: decoded(argument),
    query: { ...FORMER.get(name), ...Object.fromEntries(new URLSearchParams(query)) },
  };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a % that escapes nothing
  }
}

/** A link that keeps the chosen project. */
export function to(name, argument = "", query = {}) {
  const path = argument ? `${name}/${encodeURIComponent(argument)}` : name;
  const parameters = queryString({ project: current().query.project, ...query });
  return `#/${path}${parameters && `?${parameters}`}`;
}

/** Change the address of the view that is showing, without leaving it. */
export function amend(changes) {
  const { name, argument, query } = current();
  history.replaceState(history.state, "", to(name, argument, { ...query, ...changes }));
}

/** For a view that needs one project: the picker's, or else the latest. */
export function chosenProject({ project, projects }) {
  const { id = "", label: name = "" } =
    projects().find(({ id }) => id === project) ?? projects()[0] ?? {};
  return { id: project || id, name: project || !id ? name : `${name}, your latest project,` };
}
