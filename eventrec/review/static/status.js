// Follows the daemon's state. A browser has only six connections, so one tab holds the stream and passes it on.
// The open stream also tells the server that the page is still there.

import { ENDED, post } from "./api.js";

const tabs = new BroadcastChannel(location.pathname);
let stream;
let latest;
let arrived;
const first = new Promise((resolve) => (arrived = resolve));

/** Sends "status" every second, with the status or an {error} as its detail, and "change" when albums have changed. */
export const daemon = new EventTarget();

export const currentStatus = () => first.then(() => latest);

export function startFollowing() {
  tabs.onmessage = ({ data }) => receive(data);
  post("status").then(receive, (error) => receive({ error: error.message }));
  navigator.locks.request(location.pathname, () => new Promise(holdStream));
}

export function stopFollowing() {
  tabs.postMessage({ error: ENDED });
  tabs.close();
  stream?.close();
}

function holdStream() {
  stream = new EventSource("status");
  stream.onmessage = ({ data }) => share(JSON.parse(data));
  stream.onerror = () => share({ error: ENDED });
}

function share(status) {
  tabs.postMessage(status);
  receive(status);
}

const summary = ({ revision, albums, answers, unwritten, pending }) =>
  [revision, albums, answers, unwritten, pending > 0].join();

function receive(status) {
  const hasChanged = latest && !status.error && summary(latest) !== summary(status);
  if (!status.error) {
    latest = status;
    arrived();
  }
  daemon.dispatchEvent(new CustomEvent("status", { detail: status }));
  if (hasChanged) daemon.dispatchEvent(new Event("change"));
}
