// The top bar's line on what the daemon is doing.

import { el, fill, meter } from "./dom.js";
import { count, dotted, percent } from "./format.js";

export function showActivity({ activity, pending, paused, photos }) {
  const share = activity?.total > 0 ? activity.done / activity.total : null;
  const waiting = pending > 1 && `${count(pending, "photo")} to go`;
  const work = paused ? "Indexing is paused" : activity?.stage || (waiting && "Indexing");
  const text = work ? dotted(work, share === null ? waiting : percent(share)) : count(photos, "photo");
  const line = document.querySelector("#activity");
  line.toggleAttribute("data-idle", !work);
  fill(line, el("span", { title: text }, text), share !== null && meter(share));
}
