// The view that asks about one album after another.

import { albumScreen } from "./album.js";
import { allWritten, answerCount, give } from "./answers.js";
import { cardAt } from "./deck.js";
import { button, el, meter, state } from "./dom.js";
import { count } from "./format.js";
import { go, present } from "./router.js";
import { currentStatus } from "./status.js";

export async function questionsView(deck, done) {
  if (!deck.cards.length && !deck.isChosen) await allWritten();
  const card = await deck.top();
  if (!card) return nothingToAsk(deck, done);
  const { album } = card.explanation;
  const { passed } = deck;
  const cards = [...deck.cards];

  function restore(first = card) {
    Object.assign(deck, { passed, cards: [first, ...cards.slice(1)] });
    for (const { id } of deck.cards) deck.answered.delete(id);
    go("questions");
  }

  async function label(answer, text) {
    const saved = give(album, answer, text, () => restore());
    deck.answered.add(card.id);
    deck.cards = deck.cards.slice(1);
    deck.passed++;
    go("questions");
    if (!(await saved)) deck.answered.delete(card.id);
    await deck.refill();
  }

  function reshape(answer, text, uris, gone) {
    const reunite = (retracted) => present(() => retracted.then(async () => restore(await cardAt(uris[0]))));
    present(async () => {
      if (await give(album, answer, text, reunite)) {
        const parts = await Promise.all(uris.map(cardAt));
        deck.cards = [...parts, ...cards.filter(({ id }) => id !== card.id && id !== gone)];
      }
      go("questions");
    });
  }

  // Only a question of the daemon's is declined for good. An album that the user chose is passed over.
  const skip = () => label(card.reason ? { skip: true } : null, "Skipped");
  const total = passed + cards.length;
  const corner = deck.isChosen
    ? [el("span", {}, `Album ${passed + 1} of ${total.toLocaleString()}`), meter(passed / total)]
    : el("span", {}, `Question ${passed + 1}`);
  return albumScreen(card, corner, { label, skip, reshape });
}

async function nothingToAsk(deck, done) {
  const { albums, pending } = await currentStatus();
  const actions = [button("Done", null, done, ".primary"), button("Browse the library", "L", () => go("library"))];
  const thanks = answerCount() ? `You gave ${count(answerCount(), "answer")}. ` : "";
  let element;
  if (deck.isChosen) element = state("check", "That was the last album", `${thanks}Press Done to finish.`, ...actions);
  else if (pending > 0) element = state("photo", "Still indexing", "Questions will appear here.", actions[1]);
  else if (albums > 0) element = state("check", "No questions", `${thanks}No album needs an answer now.`, ...actions);
  else element = emptyLibrary();
  return { element, isLive: !deck.isChosen };
}

export const emptyLibrary = () =>
  state("photo", "No photos yet", [
    "Run ",
    el("code", {}, "eventrec watch ~/Pictures"),
    " and albums will appear here as they are recognised.",
  ]);
