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

export const when = (time) => (time ? MINUTE.format(moment(time)) : "");

export const days = ({ start, end }) => (start ? DAY.formatRange(moment(start), moment(end || start)) : "Undated");

export const hours = ({ start, end }) =>
  start && start.slice(0, 10) === end.slice(0, 10) ? CLOCK.formatRange(moment(start), moment(end)) : "";

export function albumName({ folderUris }) {
  const name = folderUris.length ? fileName(folderUris[0]) : "Album";
  return folderUris.length > 1 ? `${name} and ${count(folderUris.length - 1, "more folder")}` : name;
}

/** The two folders above an album's own, which tell one "100CANON" from another. */
export function whereabouts({ folderUris: [uri] }) {
  const above = uri && pathOf(uri).split("/").filter(Boolean).slice(-3, -1).join(" › ");
  return above && `in ${above}`;
}

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
