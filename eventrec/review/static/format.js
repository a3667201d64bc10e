// Paths, dates and numbers for people to read.

/** As eventrec/uris.py shows them: bytes that are not UTF-8 become \xNN. */
export function pathOf(uri) {
  return uri.slice("file://".length).replace(/(%[0-9a-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      return run.toLowerCase().replaceAll("%20", " ").replaceAll("%", "\\x");
    }
  });
}

export const fileName = (uri) => pathOf(uri).split("/").at(-1) || "/";

export const count = (number, noun) => `${Number(number).toLocaleString()} ${noun}${Number(number) === 1 ? "" : "s"}`;

/** Never 0% or 100%: the model is not certain, and work that shows is not finished. */
export const percent = (share) => (share < 0.005 ? "<1%" : `${Math.min(99, Math.round(100 * share))}%`);

// A camera's clock has no zone. Read as UTC and shown as UTC, it comes out unchanged.
export const moment = (time) => new Date(`${time}Z`);
const dates = (options) => new Intl.DateTimeFormat(undefined, { timeZone: "UTC", ...options });
const DAY = dates({ dateStyle: "medium" });
const MINUTE = dates({ dateStyle: "medium", timeStyle: "short" });
const CLOCK = dates({ timeStyle: "short" });
const WEEKDAY = dates({ dateStyle: "full" });
const MONTH = dates({ month: "long", year: "numeric" });

export const when = (time) => (time ? MINUTE.format(moment(time)) : "");

export const days = ({ start, end }) => (start ? DAY.formatRange(moment(start), moment(end || start)) : "Undated");

export const hours = ({ start, end }) =>
  start && start.slice(0, 10) === end.slice(0, 10) ? CLOCK.formatRange(moment(start), moment(end)) : "";

export const weekday = (time) => (time ? WEEKDAY.format(moment(time)) : "Undated");

/** The ways in which a person may type its dates: "2024-03-09", "March 2024". */
export const dateWords = ({ start, end }) =>
  start ? [start, end].map((time) => `${time.slice(0, 10)} ${MONTH.format(moment(time))}`).join(" ") : "";

export const placeName = (place) => (place ? [...new Set([place.name, place.country])].filter(Boolean).join(", ") : "");

/** Where an album took place, or the first few places of a trip. The rest of a tour has no one place. */
export function whereabouts({ place, mixed, tripId, places = mixed && tripId ? [] : [place] }) {
  const names = [...new Set(places.map((each) => each?.name))];
  return names.length > 1 ? names.slice(0, 3).join(", ") + (names.length > 3 ? "…" : "") : placeName(places[0]);
}

/** An album's folder with the one above it, which tells one "100CANON" from another. */
export function folders({ folderUris: [uri, ...others] }) {
  const name = pathOf(uri).split("/").filter(Boolean).slice(-2).join(" › ");
  return others.length ? `${name} and ${count(others.length, "more folder")}` : name;
}

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
