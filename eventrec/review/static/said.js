// What holds for an album or a trip: the user's answers, each of which can be taken back, and its tags.

import { describe } from "./actions.js";
import { button, el, icon } from "./dom.js";

export function answerList({ answers }, actions) {
  const row = (answer) =>
    el(
      "li",
      {},
      el("span", {}, describe(answer)),
      button([icon("undo"), "Take back"], null, () => actions.takeBack(answer), ".quiet.changes"),
    );
  return answers.length > 0 && el("section.said", {}, el("h3", {}, "You said"), el("ul", {}, answers.map(row)));
}

/** Those that all its photos have. After only a dry run, they have none. */
export function tagList({ photos }) {
  const tags = (photos[0]?.tags ?? []).filter((tag) => photos.every((photo) => photo.tags.includes(tag)));
  const items = tags.length ? tags.map((tag) => el("li", {}, tag.replaceAll("|", " › "))) : el("li", {}, "None");
  return el("section.tags", {}, el("h3", {}, "Tags now"), el("ul", {}, items));
}
