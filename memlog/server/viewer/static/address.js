// The address holds all that a view shows: #/view/argument?project=…

import { queryString } from "./api.js";

export function current() {
  const [, name, argument, query] = location.hash.match(/^#?\/*([^/?]*)\/*([^?]*?)\/*(\?.*)?$/);
  return {
    name: name || "feed",
    argument: decoded(argument),
    query: Object.fromEntries(new URLSearchParams(query)),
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
  const { id = "", name = "" } = projects().find(({ id }) => id === project) ?? projects()[0] ?? {};
  return { id: project || id, name: project || !id ? name : `${name}, your latest project,` };
}
