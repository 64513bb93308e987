// The address holds all that a view shows: #/view/argument?project=…

import { queryString } from "./api.js";

export function current() {
  const { pathname, searchParams } = new URL(`view://page/${location.hash.replace(/^#\/?/, "")}`);
  const [, name, argument = ""] = pathname.split("/");
  return { name: name || "feed", argument, query: Object.fromEntries(searchParams) };
}

/** A link that keeps the chosen project. */
export function to(name, argument = "", query = {}) {
  const path = argument ? `${name}/${encodeURIComponent(argument)}` : name;
  const parameters = queryString({ project: current().query.project, ...query });
  return `#/${path}${parameters && `?${parameters}`}`;
}
