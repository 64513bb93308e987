import { to } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { moment, words } from "../format.js";
import { live } from "../live.js";
import { empty, heading, panel } from "../widgets.js";

export function show({ argument, signal }) {
  const load = (signal) => get(`events/${encodeURIComponent(argument)}`, {}, signal);
  return live("div", load, content, signal);
}

function content({ event: { payload, ...envelope }, restorable }) {
  const json = (value) => h("pre", JSON.stringify(value, null, 2));
  return [
    heading(
      `Event ${envelope.seq}`,
      `${words(envelope.type)} · ${moment(envelope.at)}`,
      restorable && h("a.plain", { href: to("forgotten") }, "What is forgotten"),
    ),
    payload
      ? panel("Payload", "as the log holds it", json(payload))
      : restorable
        ? empty("This is forgotten", "You can restore it until `memlog purge` erases it.")
        : empty("Its payload is gone", "It was purged, or never recorded. Nothing brings it back."),
    panel("Envelope", "", json(envelope)),
  ];
}
