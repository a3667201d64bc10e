// One album with its guesses and every way to answer for it.

import { chooseEvent, createEvent } from "./dialogs.js";
import { button, el, icon, kbd, meter } from "./dom.js";
import { eventName, isOffered, NO_EVENT } from "./events.js";
import { albumName, count, days, dotted, hours, pathOf, percent, whereabouts } from "./format.js";
import { chooseNeighbour } from "./join.js";
import { photoPane } from "./photos.js";

/** A best guess below this is not highlighted. */
const LIKELY = 0.25;

/**
 * `question` is {explanation, reason, marks}. `on.label(answer, text)` gets an event, and `on.skip()` is optional.
 * `on.reshape(answer, text, uris, gone)` gets a split or a join, a photo of each album that results, and the other
 * album of a join.
 */
export function albumScreen(question, corner, on) {
  const { album, guesses } = question.explanation;
  const marks = (question.marks ??= new Map());

  function label(event) {
    if (!event) return;
    const marked = (kind) => [...marks.keys()].filter((uri) => marks.get(uri) === kind);
    on.label({ event, typicalUris: marked("typical"), irrelevantUris: marked("irrelevant") }, eventName(event));
  }

  async function join() {
    const other = await chooseNeighbour(album);
    const kept = (album.cover ?? other?.cover)?.uri ?? album.folderUris[0];
    if (other) on.reshape({ join: { id: other.id } }, "Joined", [kept], other.id);
  }

  const split = (first, photo) => on.reshape({ splitAtUri: photo.uri }, "Split", [first.uri, photo.uri]);
  const pane = photoPane(question.explanation, marks, split, join);
  const offered = guesses.filter((guess) => isOffered(guess.candidate.event));
  const keys = {
    ...pane.keys,
    ...Object.fromEntries(offered.map((guess, at) => [at + 1, () => label(guess.candidate.event)])),
    0: () => label(NO_EVENT),
    e: async () => label(await chooseEvent()),
    n: async () => label(await createEvent()),
    ...(on.skip && { s: on.skip }),
  };
  const answered = album.source === "user" && album.event;
  const choice = (text, key) => button(text, key, keys[key.toLowerCase()]);

  const element = el(
    "article.album",
    { "data-album": album.id },
    el(
      "header",
      {},
      el("h1", { title: album.folderUris.map(pathOf).join("\n") }, albumName(album)),
      el("p", {}, dotted(days(album), hours(album), count(album.photos, "photo"), whereabouts(album))),
    ),
    el("div.corner", {}, corner),
    pane.element,
    el(
      "section.answers",
      { "aria-label": "Answers" },
      el("h2", {}, "What was the occasion?"),
      el("p.reason", {}, question.reason || standing(album)),
      offered.map((guess, at) => guessButton(guess, at + 1, guess.candidate.event === answered, keys[at + 1])),
      el(
        "div.choices",
        {},
        choice("Another event", "E"),
        choice("New event", "N"),
        choice("No event", "0"),
        on.skip && choice("Skip", "S"),
      ),
    ),
  );
  return { element, keys };
}

function standing(album) {
  if (album.source === "user") return `You answered: ${eventName(album.event)}.`;
  if (album.erased) return `Another program removed the tag from ${count(album.erased, "file")}.`;
  if (album.event) return `Recognised as ${eventName(album.event)}.`;
  if (album.stray) return "Everyday photos between two occasions. They get no tag.";
  return album.candidates.length ? "No guess is sure enough for a tag." : "These photos have not been looked at yet.";
}

function guessButton({ candidate, objects, scenes, hints }, key, isCurrent, onclick) {
  const seen = [...objects.slice(0, 2), ...scenes.slice(0, 2)].map((name) => name.replace(/^an? /, ""));
  return el(
    key === 1 && candidate.probability >= LIKELY ? "button.guess.likely" : "button.guess",
    { onclick, "aria-keyshortcuts": key, "aria-current": isCurrent && "true" },
    kbd(String(key)),
    el("b", {}, candidate.name, isCurrent && icon("check")),
    el("span.share", {}, percent(candidate.probability)),
    meter(candidate.probability),
    seen.length > 0 && el("small", {}, [...new Set(seen)].join(", ")),
    hints.map((hint) => el("small.also", {}, hint)),
  );
}
