// The kinds of event, by id.

import { listAll, rpc } from "./api.js";

export const NO_EVENT = "none";
const known = new Map();

export async function loadEvents() {
  for (const event of await listAll("ListEvents", "events")) known.set(event.id, event);
}

export async function addEvent(name, description) {
  const event = await rpc("AddEvent", { name, descriptions: description ? [description] : [] });
  known.set(event.id, event);
  return event;
}

export const eventName = (id) => (!id || id === NO_EVENT ? "No event" : (known.get(id)?.name ?? id));

export const isOffered = (id) => id !== NO_EVENT && !known.get(id)?.disabled;

export const offeredEvents = () =>
  [...known.values()].filter((event) => isOffered(event.id)).sort((a, b) => a.name.localeCompare(b.name));
