// Gives answers and takes them back, and shows what became of the last one.

import { post, rpc, unlessMissing } from "./api.js";
import { button, el, fill, icon } from "./dom.js";
import { holdDuring } from "./guard.js";
import { attempt } from "./notices.js";
import { hasUnwritten, showUnwritten } from "./problems.js";
import { here, refresh } from "./router.js";

/** What can be undone, from old to new: {text, title, ids, isAnswer, back, place}. */
let steps = [];
let latest = null;
let written = Promise.resolve();
let writing = 0;
let shown;

/** Skips are not answers. */
export const answerCount = () => steps.filter((step) => step.isAnswer).length;

/** Resolves once everything given so far is in the sidecars, or cannot be. */
export const allWritten = () => written;

/** Undo is offered only where the answer was given, so that it never acts on something out of sight. */
const place = () => (here().name === "questions" ? "questions" : `${here().name} ${here().query.id}`);

/**
 * Stores `calls`, which are pairs of a call's name and its request, and only then moves on with `onward`.
 * That waits for the sidecars too, unless `isQuick`. `back` is its counterpart, after Undo.
 * Resolves to whether they were stored.
 */
export function give({ text, title, calls, isQuick, isAnswer = true, seen, onward, back }) {
  const step = { text, title, isAnswer, back, ids: [] };
  return act(step, onward, isQuick, async () => {
    for (const [name, request] of calls) {
      const { id } = await rpc(name, request).catch(inPageWords);
      // A repeated answer only renews the earlier one, which Undo must leave.
      if (!seen.includes(id) && step.ids.push(id) === 1) steps.push(step);
    }
    if (!calls.length) steps.push(step);
  });
}

/** Takes back the answers of a step, or any others. */
export function takeBack({ text, title, ids, back }) {
  return act({ text: `Taken back: ${text}`, title }, back, false, async () => {
    for (const id of ids.toReversed()) await rpc("RetractAnswer", { id }).catch(unlessMissing);
    steps = steps.filter((step) => step.ids !== ids && !step.ids.some((id) => ids.includes(id)));
  });
}

/** The daemon's advice for something that is missing names commands and ids. */
function inPageWords(error) {
  throw error.notFound ? new Error("This was not saved, since the album or the event has changed meanwhile.") : error;
}

function act(report, move, isQuick, store) {
  const address = location.hash;
  report.place = place();
  return holdDuring(async () => {
    const isStored = await attempt(store);
    if (isStored) {
      latest = report;
      followWriting();
      if (!isQuick) await written;
      const hasLeft = location.hash !== address;
      if (!hasLeft && (await attempt(move))) report.place = place();
    } else refresh();
    showLastAnswer();
    return isStored;
  });
}

/** One wait at a time, which leaves the browser's few connections to the photos. */
function followWriting() {
  writing++;
  showLastAnswer();
  written = written
    .then(() => post("written"))
    .then(showUnwritten, () => {}) // the server finishes without us, and the status says if it has gone
    .finally(() => {
      writing--;
      showLastAnswer();
    });
}

const described = ({ text, title }) => el("span", {}, el("b", {}, text), " ", el("bdi", {}, title));

export function showLastAnswer() {
  const report = latest?.place === place() && latest;
  const step = steps.at(-1)?.place === place() && steps.at(-1);
  const symbol = writing ? "waiting" : hasUnwritten() ? "warning" : "check";
  const before = shown;
  shown = JSON.stringify([report, step, symbol]);
  if (shown === before) return; // or Undo would lose the focus
  fill(
    document.querySelector("#last-answer"),
    report && [icon(symbol), described(report)],
    step && button(["Undo", step !== report && described(step)], "U", () => takeBack(step), ".quiet.changes"),
  );
}
