// The albums still to be asked about. A card is {id, reason, explanation}; the next ones are fetched ahead.

import { rpc } from "./api.js";
import { prefetch } from "./pictures.js";

const FETCHED = 8;
const PREFETCHED = 2;

/** A card for the album that now holds this photo. Ids may change in a split or a join, but photos stay. */
export async function cardAt(uri) {
  const explanation = await rpc("ExplainAlbum", { uri });
  return { id: explanation.album.id, explanation };
}

export class Deck {
  /** The first is the one on screen. */
  cards;
  passed = 0;
  /** A ranking that was begun before an answer arrived may still hold its album. */
  answered = new Set();
  #prefetching = Promise.resolve();

  /** Without `chosenIds`, the daemon chooses. */
  constructor(chosenIds) {
    this.isChosen = chosenIds.length > 0;
    this.cards = chosenIds.map((id) => ({ id }));
  }

  /** The first card with its explanation; undefined when none is left. */
  async top() {
    if (!this.cards.length) await this.refill();
    while (this.cards.length) {
      const [card] = this.cards;
      if (await this.#explain(card)) {
        this.#lookAhead();
        return card;
      }
      this.cards = this.cards.filter((other) => other !== card);
    }
  }

  /** Every answer changes the ranking. The next card stays, since its photos are already here. */
  async refill() {
    if (this.isChosen) return;
    const { questions } = await rpc("ListQuestions", { page: { size: FETCHED } });
    const kept = this.cards.slice(0, 2);
    const fresh = questions
      .map((question) => ({ id: question.explanation.album.id, ...question }))
      .filter(({ id }) => !this.answered.has(id) && !kept.some((card) => card.id === id));
    this.cards = [...kept, ...fresh];
    this.#lookAhead();
  }

  /** For albums that were answered for elsewhere. The user's choice keeps its cards, but not what they say. */
  outdate(...ids) {
    if (this.isChosen) this.cards = this.cards.map((card) => (ids.includes(card.id) ? { id: card.id } : card));
    else this.cards = [];
  }

  /** False for an album that no longer exists. */
  async #explain(card) {
    try {
      card.explanation ??= await rpc("ExplainAlbum", { id: card.id });
      return true;
    } catch (error) {
      if (error.notFound) return false;
      throw error;
    }
  }

  #lookAhead() {
    this.#prefetching = this.#prefetching
      .then(async () => {
        for (const card of this.cards.slice(1, 1 + PREFETCHED)) {
          if (await this.#explain(card)) await prefetch(card.explanation.telling);
        }
      })
      .catch(() => {}); // the same failure is shown when the card's turn comes
  }
}
