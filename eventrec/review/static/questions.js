// The view that asks about one album after another.

import { albumScreen } from "./album.js";
import { allWritten, answerCount, give } from "./answers.js";
import { questionAt } from "./queue.js";
import { button, el, meter, state } from "./dom.js";
import { count } from "./format.js";
import { go, present } from "./router.js";
import { currentStatus } from "./status.js";

export async function questionsView(queue, done) {
  if (!queue.questions.length && !queue.isChosen) await allWritten();
  const question = await queue.first();
  if (!question) return nothingToAsk(queue, done);
  const { album } = question.explanation;
  const { passed } = queue;
  const questions = [...queue.questions];

  function restore(first = question) {
    Object.assign(queue, { passed, questions: [first, ...questions.slice(1)] });
    for (const { id } of queue.questions) queue.answered.delete(id);
    go("questions");
  }

  async function label(answer, text) {
    const saved = give(album, answer, text, () => restore());
    queue.answered.add(question.id);
    queue.questions = queue.questions.slice(1);
    queue.passed++;
    go("questions");
    if (!(await saved)) queue.answered.delete(question.id);
    await queue.refill();
  }

  function reshape(answer, text, uris, gone) {
    const reunite = (retracted) => present(() => retracted.then(async () => restore(await questionAt(uris[0]))));
    present(async () => {
      if (await give(album, answer, text, reunite)) {
        const parts = await Promise.all(uris.map(questionAt));
        queue.questions = [...parts, ...questions.filter(({ id }) => id !== question.id && id !== gone)];
      }
      go("questions");
    });
  }

  // Only a question of the daemon's is declined for good. An album that the user chose is passed over.
  const skip = () => label(question.reason ? { skip: true } : null, "Skipped");
  const total = passed + questions.length;
  const corner = queue.isChosen
    ? [el("span", {}, `Album ${passed + 1} of ${total.toLocaleString()}`), meter(passed / total)]
    : el("span", {}, `Question ${passed + 1}`);
  return albumScreen(question, corner, { label, skip, reshape });
}

async function nothingToAsk(queue, done) {
  const { albums, pending } = await currentStatus();
  const actions = [button("Done", null, done, ".primary"), button("Browse the library", "L", () => go("library"))];
  const thanks = answerCount() ? `You gave ${count(answerCount(), "answer")}. ` : "";
  let element;
  if (queue.isChosen) element = state("check", "That was the last album", `${thanks}Press Done to finish.`, ...actions);
  else if (pending > 0) element = state("photo", "Still indexing", "Questions will appear here.", actions[1]);
  else if (albums > 0) element = state("check", "No questions", `${thanks}No album needs an answer now.`, ...actions);
  else element = emptyLibrary();
  return { element, isLive: !queue.isChosen };
}

export const emptyLibrary = () =>
  state("photo", "No photos yet", [
    "Run ",
    el("code", {}, "eventrec watch ~/Pictures"),
    " and albums will appear here as they are recognised.",
  ]);
