// An album or a trip that was opened from the library or the search, to look at or to correct.

import { actionsFor } from "./actions.js";
import { albumScreen } from "./album.js";
import { addressOfOccasion, card, cardGrid } from "./cards.js";
import { readAlbum, readTrip, subjectOf } from "./details.js";
import { button, el, state } from "./dom.js";
import { loadEvents } from "./events.js";
import { heading } from "./heading.js";
import { photoPane } from "./photos.js";
import { position } from "./position.js";
import { go, goBack, here, hereWith } from "./router.js";
import { answerList, tagList } from "./said.js";

/** Escape reaches it only where no button with that key has something to cancel. */
function backButton() {
  const back = button("Back", "Escape", goBack, ".quiet");
  back.removeAttribute("aria-keyshortcuts");
  return back;
}

const withEscape = (view) => ({ ...view, keys: { ...view.keys, Escape: goBack } });

function show(occasion) {
  const isSame = occasion.id === here().query.id;
  return go(isSame ? hereWith({}) : addressOfOccasion(occasion), { replace: true, at: position() });
}

function gone(noun) {
  const title = `This ${noun} is gone`;
  return withEscape({
    element: state("photo", title, "Its photos were removed, or belong elsewhere now.", backButton()),
    title,
  });
}

export async function albumView({ id }) {
  const [details] = await Promise.all([readAlbum(id), loadEvents()]);
  return details ? withEscape(albumScreen(details, { show, corner: backButton(), usual: "all" })) : gone("album");
}

export async function tripView({ id }) {
  const [details] = await Promise.all([readTrip(id), loadEvents()]);
  if (!details) return gone("trip");
  const [actions, subject] = [actionsFor(details, { show }), subjectOf(details)];
  const pane = photoPane(details, actions, { subject, usual: "all" });
  const element = el(
    "article.album.trip",
    {},
    heading(details, actions, backButton()),
    pane.element,
    el(
      "section.answers",
      { "aria-label": "Albums" },
      el("h2", {}, "Its albums"),
      cardGrid(details.albums.map((album) => card(album))),
      button("This is not a trip", null, actions.noTrip, ".changes"),
      el("div.standing", {}, answerList(details, actions), tagList(details)),
    ),
  );
  return withEscape({ ...pane, element, title: details.occasion.title, subject, content: details });
}
