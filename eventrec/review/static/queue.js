// The order in which albums are asked about: as the daemon ranks them, or as the user named them.

import { post, rpc } from "./api.js";
import { count } from "./format.js";

const FETCHED = 8;

/** The daemon's questions. Every answer changes their ranking. */
class Ranked {
  isChosen = false;
  #left = 0;
  #ids = [];
  /** These come first, however they rank: the parts of a split album, and questions that Undo has reopened. */
  #reopened = [];
  #reasons = new Map();
  #turn = 0;

  /** The next question stays the next, since its photos have been fetched. */
  async update(shownId) {
    const mine = ++this.#turn;
    const { questions, left } = await rpc("ListQuestions", { page: { size: FETCHED } });
    if (mine !== this.#turn) return;
    const ids = questions.map(({ explanation }) => explanation.album.id);
    const kept = this.#ids.filter((id) => id !== shownId).slice(0, 1);
    this.#ids = [...new Set([...kept.filter((id) => ids.includes(id) || left > ids.length), ...ids])];
    this.#left = left;
    questions.forEach(({ explanation, reason }, at) =>
      this.#reasons.set(ids[at], { reason, event: explanation.album.event }),
    );
  }

  /** None once the album has an answer, or another tag than the reason speaks of. */
  reasonFor(album) {
    const { reason, event } = this.#reasons.get(album.id) ?? {};
    return event === album.event && (album.source !== "user" || album.erased) ? reason : "";
  }

  /** The ids to come after this one. */
  after(id) {
    return [...new Set([...this.#reopened, ...this.#ids])].filter((other) => other !== id);
  }

  pass(id) {
    this.#turn++; // a ranking that was begun before the answer may still hold its album
    if (this.#ids.includes(id)) this.#left--;
    [this.#ids, this.#reopened] = [this.#ids, this.#reopened].map((ids) => ids.filter((other) => other !== id));
  }

  /** With no `ids`, the album is gone. */
  replace(id, ids) {
    this.pass(id);
    this.#reopened.unshift(...ids);
  }

  progress() {
    return { text: this.#left > 0 && `${count(this.#left, "question")} left` };
  }
}

/** The albums of `eventrec review PATH…`. Splits and joins change the list, which has to outlast a reload. */
class Chosen {
  isChosen = true;
  #ids;

  constructor(ids) {
    this.#ids = JSON.parse(sessionStorage.getItem(location.pathname)) ?? ids;
  }

  update() {}

  reasonFor() {}

  after(id) {
    return this.#ids.slice(this.#ids.indexOf(id) + 1);
  }

  pass() {}

  replace(id, ids) {
    const replaced = this.#ids.includes(id)
      ? this.#ids.flatMap((other) => (other === id ? ids : other))
      : [...ids, ...this.#ids];
    this.#ids = [...new Set(replaced)];
    sessionStorage.setItem(location.pathname, JSON.stringify(this.#ids));
  }

  progress(id) {
    const [at, total] = [this.#ids.indexOf(id), this.#ids.length];
    return at < 0 ? {} : { text: `Album ${at + 1} of ${total.toLocaleString()}`, share: at / total };
  }
}

let queue;

export async function theQueue() {
  if (!queue) {
    const chosen = await post("chosen");
    queue ??= chosen.length ? new Chosen(chosen) : new Ranked();
  }
  return queue;
}
