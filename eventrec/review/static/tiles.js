// The ways in which photos are laid out. `tile({photo, across, size})` makes the element of each.

import { el } from "./dom.js";
import { count, weekday } from "./format.js";
import { mosaic } from "./pictures.js";

export function grid(photos, tile) {
  const tiles = photos.map((photo) => tile({ photo }));
  return el("div.photos.all", {}, tiles);
}

export function byDay(photos, tile) {
  const days = [...Map.groupBy(photos, (photo) => weekday(photo.taken))];
  const heading = (day, number) => days.length > 1 && el("h2.day", {}, day, el("small", {}, count(number, "photo")));
  return days.map(([day, ofDay]) => [heading(day, ofDay.length), grid(ofDay, tile)]);
}

export const fillingTheScreen = (photos, tile) => el("div.photos.telling", {}, mosaic(photos).map(tile));
