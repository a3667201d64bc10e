// The albums still to be asked about. A question is {id, reason, explanation}; the next ones are fetched ahead.

import { rpc } from "./api.js";
import { prefetch } from "./pictures.js";

const FETCHED = 8;
const PREFETCHED = 2;

/** A question for the album that now holds this photo. Ids may change in a split or a join, but photos stay. */
export async function questionAt(uri) {
  const explanation = await rpc("ExplainAlbum", { uri });
  return { id: explanation.album.id, explanation };
}

export class QuestionQueue {
  /** The first is the one on screen. */
  questions;
  passed = 0;
  /** A ranking that was begun before an answer arrived may still hold its album. */
  answered = new Set();
  #prefetching = Promise.resolve();

  /** Without `chosenIds`, the daemon chooses. */
  constructor(chosenIds) {
    this.isChosen = chosenIds.length > 0;
    this.questions = chosenIds.map((id) => ({ id }));
  }

  /** The first question with its explanation; undefined when none is left. */
  async first() {
    if (!this.questions.length) await this.refill();
    while (this.questions.length) {
      const [question] = this.questions;
      if (await this.#explain(question)) {
        this.#lookAhead();
        return question;
      }
      this.questions = this.questions.filter((other) => other !== question);
    }
  }

  /** Every answer changes the ranking. The next question stays, since its photos are already here. */
  async refill() {
    if (this.isChosen) return;
    const response = await rpc("ListQuestions", { page: { size: FETCHED } });
    const kept = this.questions.slice(0, 2);
    const fresh = response.questions
      .map((listed) => ({ id: listed.explanation.album.id, ...listed }))
      .filter(({ id }) => !this.answered.has(id) && !kept.some((question) => question.id === id));
    this.questions = [...kept, ...fresh];
    this.#lookAhead();
  }

  /** For albums that were answered for elsewhere. The user's choice keeps its questions, but not what they say. */
  outdate(...ids) {
    const withoutExplanation = (question) => (ids.includes(question.id) ? { id: question.id } : question);
    this.questions = this.isChosen ? this.questions.map(withoutExplanation) : [];
  }

  /** False for an album that no longer exists. */
  async #explain(question) {
    try {
      question.explanation ??= await rpc("ExplainAlbum", { id: question.id });
      return true;
    } catch (error) {
      if (error.notFound) return false;
      throw error;
    }
  }

  #lookAhead() {
    this.#prefetching = this.#prefetching
      .then(async () => {
        for (const question of this.questions.slice(1, 1 + PREFETCHED)) {
          if (await this.#explain(question)) await prefetch(question.explanation.telling);
        }
      })
      .catch(() => {}); // the same failure is shown when the question's turn comes
  }
}
