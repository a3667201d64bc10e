// Chooses the album that is the same occasion as another.

import { rpc } from "./api.js";
import { pick } from "./dialogs.js";
import { eventName } from "./events.js";
import { albumName, count, days, dotted, moment } from "./format.js";
import { picture } from "./pictures.js";

const MONTH = 31 * 24 * 3600 * 1000;

/** Offers the albums within a month of this one, nearest first, and then those in the folders beside it. */
export async function chooseNeighbour(album) {
  const day = (time, shift) => new Date(+moment(time) + shift).toISOString().slice(0, 10);
  const filters = [{ uri: album.folderUris[0].replace(/\/[^/]*$/, "/") }];
  if (album.start) filters.push({ since: day(album.start, -MONTH), until: day(album.end, MONTH) });
  const pages = await Promise.all(filters.map((filter) => rpc("ListAlbums", { ...filter, page: { size: 1000 } })));
  const others = new Map(pages.flatMap((page) => page.albums).map((other) => [other.id, other]));
  others.delete(album.id);
  const gap = (other) =>
    album.start && other.start
      ? Math.max(moment(other.start) - moment(album.end), moment(album.start) - moment(other.end))
      : Number.MAX_SAFE_INTEGER;
  const options = [...others.values()]
    .sort((a, b) => gap(a) - gap(b))
    .map((other) => ({
      label: albumName(other),
      detail: dotted(days(other), count(other.photos, "photo"), eventName(other.event)),
      picture: () => picture(other.cover, "small"),
      value: other,
    }));
  return pick("Which album is the same occasion?", "Type a folder, date or event", options);
}
