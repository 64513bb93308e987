import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { moment, words } from "../format.js";
import { keepFresh } from "../live.js";
import { empty, heading, panel } from "../widgets.js";

export async function show({ argument, signal }) {
  const view = h("div");
  const path = `events/${encodeURIComponent(argument)}`;
  await keepFresh(async () => fill(view, content(await get(path, {}, signal))), signal);
  return view;
}

function content({ payload, ...envelope }) {
  const json = (value) => h("pre", JSON.stringify(value, null, 2));
  return [
    heading(`Event ${envelope.seq}`, `${words(envelope.type)} · ${moment(envelope.at)}`),
    payload
      ? panel("Payload", "as the log holds it", json(payload))
      : empty(
          "Its payload is withheld",
          "It is forgotten, or was never recorded. `memlog restore` undoes a forget.",
        ),
    panel("Envelope", "", json(envelope)),
  ];
}
