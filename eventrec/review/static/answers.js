// Sends answers in order, shows what became of the last one, and takes them back.

import { post } from "./api.js";
import { button, el, fill, icon } from "./dom.js";
import { albumName } from "./format.js";
import { notice, noticeProblems } from "./notices.js";

const history = [];
let sent = Promise.resolve();
let written = Promise.resolve();
let unsent = 0;

// What the server has, it finishes without us.
addEventListener("beforeunload", (event) => unsent && event.preventDefault());

/** Resolves once everything given so far is in the sidecars, or has failed. */
export const allWritten = () => written;

export const answerCount = () => history.filter((entry) => entry.step).length;

/** Outcomes are awaited one at a time, which leaves the browser's few connections to the photos. */
function submit(album, request) {
  unsent++;
  const number = sent.then(request).finally(() => unsent--);
  sent = number.catch(() => {});
  written = written.then(async () => {
    try {
      const { problems } = await post(`answers/${await number}/outcome`);
      noticeProblems(albumName(album), problems);
      return { problems: problems.length };
    } catch (error) {
      notice(`${albumName(album)}: this was not saved. ${error.message}`);
      return null;
    }
  });
  return { number, saved: written };
}

/**
 * Resolves to whether the answer was saved. Without an `answer`, the album is only passed over.
 * On undo, `restore` is called with a promise for the retraction.
 */
export async function give(album, answer, label, restore) {
  const step = answer && submit(album, () => post("answers", { album: { id: album.id }, ...answer }));
  const entry = { album, label, restore, step, symbol: step ? "waiting" : "check" };
  history.push(entry);
  showLast();
  if (!step) return true;
  const saved = await step.saved;
  entry.symbol = saved?.problems ? "warning" : "check";
  if (!saved && history.includes(entry)) history.splice(history.indexOf(entry), 1);
  showLast();
  return Boolean(saved);
}

export function undo() {
  if (!history.length) return;
  const { album, step, restore } = history.pop();
  if (step) submit(album, async () => post(`answers/${await step.number}/undo`));
  showLast();
  restore(written);
}

function showLast() {
  const last = history.at(-1);
  fill(
    document.querySelector("#last-answer"),
    last && [
      icon(last.symbol),
      el("span", {}, el("b", {}, last.label), " ", el("bdi", {}, albumName(last.album))),
      button("Undo", "U", undo, ".quiet"),
    ],
  );
}
