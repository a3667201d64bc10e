// The view that asks about one album after another. Each question has an address, so Back and a reload find it again.

import { albumScreen } from "./album.js";
import { answerCount } from "./answers.js";
import { readAlbum } from "./details.js";
import { button, el, fill, meter, state } from "./dom.js";
import { loadEvents } from "./events.js";
import { count } from "./format.js";
import { emptyLibrary } from "./library.js";
import { mosaic, prefetch } from "./pictures.js";
import { theQueue } from "./queue.js";
import { addressOf, amend, go, here, hereWith, returnTo } from "./router.js";
import { currentStatus } from "./status.js";

const READ_AHEAD = 2;

/** By id, the details of the next questions. */
const ahead = new Map();

export async function questionsView({ id, end }, done) {
  const queue = await theQueue();
  if (end) return nothingToAsk(queue, done);
  let details = await ahead.get(id)?.catch(() => {});
  ahead.delete(id);
  if (!details) {
    ahead.clear();
    [details] = await Promise.all([id && readAlbum(id), queue.update(id), loadEvents()]);
  }
  while (!details) {
    const [next] = queue.after(id);
    if (id) queue.replace(id, []);
    if (!next) return nothingToAsk(queue, done);
    details = await readAlbum((id = next));
  }
  return question(details, queue);
}

function question(details, queue) {
  const { id, source, erased } = details.occasion;

  function next() {
    const [following] = queue.after(id);
    queue.pass(id);
    return go(addressOf("questions", { id: following, end: !following && queue.isChosen }));
  }

  function show(album, others) {
    ahead.clear();
    queue.replace(id, [album.id, ...others.map((other) => other.id)]);
    return go(album.id === here().query.id ? hereWith({}) : addressOf("questions", { id: album.id }), {
      replace: true,
    });
  }

  // Only a question of the daemon's is declined for good. An album that the user chose is passed over.
  const isSettled = (source === "user" && !erased) || details.answers.some(({ kind }) => kind === "skip");
  const skip = (actions) =>
    isSettled
      ? button("Next", "S", next, ".changes")
      : button("Skip", "S", () => actions.skip(!queue.isChosen), ".changes");
  const corner = el("div.progress", { "data-album": id }, progress(queue, id));
  const screen = albumScreen(details, {
    show,
    next,
    skip,
    corner,
    usual: "telling",
    reason: queue.reasonFor(details.occasion),
  });
  readAhead(queue, id);
  function shown() {
    amend({ id });
    screen.shown();
  }
  return { ...screen, title: `Question: ${screen.title}`, shown };
}

function progress(queue, id) {
  const { text, share } = queue.progress(id);
  return [text && el("span", {}, text), share !== undefined && meter(share)];
}

/** One picture at a time, so that what is on the screen comes first. */
async function readAhead(queue, id) {
  const showProgress = () => {
    const corner = document.querySelector(`.progress[data-album="${CSS.escape(id)}"]`);
    if (corner) fill(corner, progress(queue, id));
  };
  showProgress();
  for (const next of queue.after(id).slice(0, READ_AHEAD)) {
    if (!ahead.has(next)) ahead.set(next, readAlbum(next));
    const details = await ahead.get(next).catch(() => ({ telling: [] })); // a failure is shown when its turn comes
    if (!details) queue.replace(next, []);
    showProgress();
    for (const { photo, size } of mosaic(details?.telling ?? [])) await prefetch(photo, size);
  }
}

async function nothingToAsk(queue, done) {
  const { albums, pending } = await currentStatus();
  if (!Number(albums)) return emptyLibrary();
  const actions = [
    button("Done", null, done, ".primary.changes"),
    button("Browse the library", "L", () => returnTo("library")),
  ];
  const thanks = answerCount() ? `You gave ${count(answerCount(), "answer")}. ` : "";
  const outlook =
    pending > 0 ? "If the work under way raises any, they will appear here." : "No album needs an answer now.";
  const [title, text] = queue.isChosen
    ? ["That was the last album", "Press Done to finish."]
    : ["No questions", outlook];
  return {
    element: state("check", title, thanks + text, ...actions),
    title,
    subject: title,
    content: [title, thanks, text],
  };
}
