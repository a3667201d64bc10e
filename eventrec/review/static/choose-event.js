// Asks what an album is: a known event, a name for this album alone, or a new kind of event.

import { dialog } from "./dialogs.js";
import { button, el } from "./dom.js";
import { addEvent, eventCalled, eventName, offeredEvents } from "./events.js";
import { folded, matching, pick } from "./picker.js";

const NAMING = "Only this album. Nothing else is retagged.";
const TEACHING = "A kind, such as Wedding. Similar albums get its tag too.";

const option = (id) => ({ label: eventName(id), value: { event: id } });
const naming = (title) => ({ label: `Name this album “${title}”`, detail: NAMING, value: { title } });
const adding = (name) => ({ label: `New kind of event “${name}”…`, detail: TEACHING, value: { name } });

/** Resolves to {event} or {title}. For `isNew`, known events are offered only where the typed words stand for one. */
export async function chooseEvent({ isNew = false } = {}) {
  const listed = isNew ? [] : offeredEvents().map(({ id }) => option(id));
  async function* optionsFor(typed) {
    yield matching(listed, typed);
    if (!typed) return;
    const called = await eventCalled(typed);
    const others = matching(listed, typed).filter(({ value }) => value.event !== called?.id);
    const known = called && !called.disabled ? [option(called.id), ...others] : others;
    const isTaken = called && folded(called.name) === folded(typed);
    yield [...known, naming(typed), ...(isTaken ? [] : [adding(typed)])];
  }
  const [title, placeholder] = isNew
    ? ["What is it called?", "Anna and Ben, or First day of school"]
    : ["Which event is it?", "Type an event in any language, or a name"];
  const chosen = await pick(title, placeholder, optionsFor);
  return chosen?.name ? createEvent(chosen.name) : chosen;
}

/** The daemon refuses a second event for the same thing. The user then means the one that exists. */
async function addOrFind(name, description) {
  try {
    return await addEvent(name, description);
  } catch (error) {
    const known = await eventCalled(name);
    if (known?.disabled)
      throw new Error(`That is the event ${known.name}, which is switched off. Choose another name.`);
    if (known) return known;
    throw error;
  }
}

function createEvent(suggested) {
  return dialog("A new kind of event", (close) => {
    const name = el("input", { value: suggested, required: "", maxlength: 100 });
    const description = el("input", { autofocus: "", placeholder: "Children with satchels in front of a school" });
    const complaint = el("p.complaint", { role: "alert" });
    const submit = el("button.primary", {}, "Add and answer");
    const onlyName = () => name.reportValidity() && close({ title: name.value.trim() });
    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      try {
        close({ event: (await addOrFind(name.value.trim(), description.value.trim())).id });
      } catch (error) {
        complaint.textContent = error.message;
        submit.disabled = false;
      }
    }
    return el(
      "form",
      { onsubmit, autocomplete: "off" },
      el("p.muted", {}, TEACHING),
      el("label", {}, "Name", name),
      el("label", {}, "What its photos show ", el("small", {}, "optional, in any language"), description),
      complaint,
      el("div.actions", {}, button("Only name this album", null, onlyName), submit),
    );
  });
}
