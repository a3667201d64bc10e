// Everything that the user can say about an album or a trip.

import { give, takeBack } from "./answers.js";
import { isTrip } from "./cards.js";
import { chooseAlbum, chooseWhichHolds } from "./choose-album.js";
import { occasionAt } from "./details.js";
import { eventName, NO_EVENT } from "./events.js";
import { count } from "./format.js";

const KINDS = {
  skip: "Skipped",
  split: "Split",
  "trip-split": "Split",
  join: "Joined",
  trip: "A trip",
  "no-trip": "Not a trip",
};

const naming = (title) => (title ? `Named “${title}”` : "Name removed");

/** A stored answer in a few words. */
export function describe({ kind, event, name, photos }) {
  if (kind === "label") return eventName(event);
  if (kind === "keyword") return `${eventName(event)}, by your keywords`;
  if (kind === "move") return `${count(photos, "photo")} moved`;
  return KINDS[kind] ?? naming(name);
}

const hasSay = (album) => album.event || album.source === "user";

const disagree = (a, b) =>
  (hasSay(a) && hasSay(b) && a.event !== b.event) || (a.named && b.named && a.title !== b.title);

/**
 * `view.show(occasion, others)` shows an album or a trip as it is now; `others` are those split from it.
 * `view.next()`, where there is one, goes on to the next question.
 */
export function actionsFor({ occasion, photos, answers }, view) {
  const { id, title } = occasion;
  const seen = answers.map((answer) => answer.id);
  const about = (answer) => ["AnswerAlbum", { album: { id }, seen: { ids: seen }, ...answer }];
  const showAt =
    (photo, others = []) =>
    async () => {
      const [first, ...rest] = await Promise.all([photo, ...others].map((each) => occasionAt(each, isTrip(occasion))));
      await view.show(first, rest);
    };
  const say = (text, calls, more) =>
    give({ text, title, calls, seen, onward: showAt(photos[0]), back: showAt(photos[0]), ...more });
  const moveOn = view.next && { isQuick: true, onward: view.next };

  function move(text, chosen, to) {
    const staying = photos.find((photo) => !chosen.includes(photo)) ?? photos[0];
    const calls = [["MovePhotos", { uris: chosen.map(({ uri }) => uri), to }]];
    return say(`${count(chosen.length, "photo")} ${text}`, calls, { onward: showAt(staying) });
  }

  /** The joined album may get either id, so these name it by a photo. */
  function settle(holding) {
    const album = { uri: photos[0].uri };
    const said = [hasSay(holding) && { event: holding.event || NO_EVENT }, holding.named && { title: holding.title }];
    return said.filter(Boolean).map((answer) => ["AnswerAlbum", { album, ...answer, wait: true }]);
  }

  return {
    label: (event, marks) => say(eventName(event), [about({ event, ...marks })], moveOn),
    rename: (name) => say(naming(name), [about({ title: name })]),
    skip: (isStored) => say(KINDS.skip, isStored ? [about({ skip: true })] : [], { ...moveOn, isAnswer: false }),
    noTrip: () => say(KINDS["no-trip"], [about({ trip: false })]),
    split: (photo) => say(KINDS.split, [about({ splitAtUri: photo.uri })], { onward: showAt(photos[0], [photo]) }),
    takeOut: (chosen) => move("taken out", chosen),
    takeBack: (answer) => takeBack({ text: describe(answer), title, ids: [answer.id], back: showAt(photos[0]) }),

    async move(chosen) {
      const other = await chooseAlbum(`Move ${count(chosen.length, "photo")} to which album?`, occasion, [id]);
      if (other) await move(`moved to “${other.title}”`, chosen, { id: other.id });
    },

    async join() {
      const question = isTrip(occasion) ? "Which album is part of this trip?" : "Which album is the same occasion?";
      const other = await chooseAlbum(question, occasion, [id, ...(occasion.albumIds ?? [])]);
      if (!other) return;
      const mustAsk = !isTrip(occasion) && disagree(occasion, other);
      const holding = mustAsk && (await chooseWhichHolds([occasion, other]));
      if (mustAsk && !holding) return;
      const joining = about({ join: { id: isTrip(occasion) ? other.tripId || other.id : other.id }, wait: mustAsk });
      const back = showAt(photos[0], other.cover ? [other.cover] : []);
      await say(KINDS.join, [joining, ...(holding ? settle(holding) : [])], { back });
    },
  };
}
