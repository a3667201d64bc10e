// Follows the daemon's state. The open stream also tells the server that the page is still there.

import { ENDED } from "./api.js";
import { el, fill, meter } from "./dom.js";
import { count, dotted, pathOf, percent } from "./format.js";
import { notice, withdraw } from "./notices.js";

const stream = new EventSource("status");
let warnings = [];
let arrived;
const first = new Promise((resolve) => (arrived = resolve));
let latest = null;

/** Sends "change" when albums have changed, or work has begun or ended. */
export const library = new EventTarget();

export const currentStatus = () => first.then(() => latest);

export const stopFollowing = () => stream.close();

stream.onerror = () => warn([ENDED]);
stream.onmessage = ({ data }) => {
  const status = JSON.parse(data);
  if (status.error) return warn([status.error]);
  const offline = status.roots.filter((root) => !root.online);
  warn([...status.notices, ...offline.map((root) => `${pathOf(root.uri)} is offline. Connect it to see its photos.`)]);
  const summary = ({ revision, albums, pending }) => `${revision} ${albums} ${pending > 0}`;
  const changed = latest && summary(latest) !== summary(status);
  latest = status;
  arrived();
  showActivity(status);
  if (changed) library.dispatchEvent(new Event("change"));
};

function warn(texts) {
  warnings.filter((text) => !texts.includes(text)).forEach(withdraw);
  texts.filter((text) => !warnings.includes(text)).forEach((text) => notice(text));
  warnings = texts;
}

function showActivity({ activity, pending, paused, albums, photos }) {
  const share = activity?.total > 0 ? activity.done / activity.total : null;
  const waiting = pending > 0 && `${count(pending, "photo")} to go`;
  const work = paused ? "Indexing is paused" : activity?.stage || (waiting && "Indexing");
  const text = work
    ? dotted(work, share === null ? waiting : percent(share))
    : dotted(count(albums, "album"), count(photos, "photo"));
  const line = document.querySelector("#activity");
  line.toggleAttribute("data-idle", !work);
  fill(line, el("span", { title: text }, text), share !== null && meter(share));
}
