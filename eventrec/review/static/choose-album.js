// Asks for another album: one to join with, or to move photos to.

import { rpc } from "./api.js";
import { isKnownMatch, kindOf } from "./cards.js";
import { count, dateWords, days, dotted, folders, moment, whereabouts } from "./format.js";
import { matching, pick } from "./picker.js";
import { picture } from "./pictures.js";

const MONTH = 31 * 24 * 3600 * 1000;

const option = (album) => ({
  label: album.title,
  detail: dotted(days(album), count(album.photos, "photo"), kindOf(album)),
  also: dotted(dateWords(album), whereabouts(album), album.folderUris && folders(album)),
  picture: () => picture(album.cover, "small"),
  value: album,
});

/** The albums within a month of this one, nearest first, and then those in the folders beside it. Strays come last. */
async function neighboursOf(album) {
  const day = (time, shift) => new Date(+moment(time) + shift).toISOString().slice(0, 10);
  const filters = (album.folderUris ?? []).slice(0, 1).map((uri) => ({ uri: uri.replace(/\/[^/]*$/, "/") }));
  if (album.start) filters.push({ since: day(album.start, -MONTH), until: day(album.end, MONTH) });
  const pages = await Promise.all(filters.map((filter) => rpc("ListAlbums", { ...filter, page: { size: 1000 } })));
  const gap = (other) =>
    album.start && other.start
      ? Math.max(moment(other.start) - moment(album.end), moment(album.start) - moment(other.end))
      : Number.MAX_SAFE_INTEGER;
  return pages.flatMap((page) => page.albums).sort((a, b) => a.stray - b.stray || gap(a) - gap(b));
}

/** Offers its neighbours, and whatever the search knows by the typed words. Those with `unwanted` ids are left out. */
export function chooseAlbum(title, album, unwanted) {
  const neighbours = neighboursOf(album);
  const options = (albums) =>
    [...new Map(albums.map((each) => [each.id, each])).values()].filter(({ id }) => !unwanted.includes(id)).map(option);
  async function* optionsFor(typed) {
    const near = matching(options(await neighbours), typed);
    if (near.length || !typed) yield near;
    if (!typed) return;
    const { albums } = await rpc("Search", { text: typed }).catch(() => ({ albums: [] })); // a CNN refuses some texts
    const found = [...near.map(({ value }) => value), ...albums.filter(isKnownMatch).map((match) => match.album)];
    yield options(found.sort((a, b) => a.stray - b.stray));
  }
  return pick(title, "Type a title, place, date or event", optionsFor);
}

/** Of two albums that disagree, the one whose event and name are to hold. */
export function chooseWhichHolds(albums) {
  return pick("They differ. Whose event and name hold for both?", "Choose one", async function* (typed) {
    yield matching(albums.map(option), typed);
  });
}
