// The kinds of event, by id.

import { listAll, rpc, unlessMissing } from "./api.js";

export const NO_EVENT = "none";
export const TRIP = "trip";
const known = new Map();

export async function loadEvents() {
  const events = await listAll("ListEvents", "events");
  known.clear();
  for (const event of events) known.set(event.id, event);
}

/** The event that the daemon takes these words for, in any of its languages; undefined if there is none. */
export const eventCalled = (text) => rpc("GetEvent", { text }).catch(unlessMissing);

export async function addEvent(name, description) {
  const event = await rpc("AddEvent", { name, descriptions: description ? [description] : [] });
  known.set(event.id, event);
  return event;
}

const NOT_LISTED = { [NO_EVENT]: "No event", [TRIP]: "Trip" };

export const eventName = (id) => known.get(id)?.name ?? NOT_LISTED[id || NO_EVENT] ?? id;

export const isOffered = (id) => id !== NO_EVENT && !known.get(id)?.disabled;

export const offeredEvents = () =>
  [...known.values()].filter((event) => isOffered(event.id)).sort((a, b) => a.name.localeCompare(b.name));
