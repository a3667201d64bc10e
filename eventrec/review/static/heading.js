// The head of an album's or a trip's screen, with a title that can be changed in place.

import { addressOfOccasion, isTrip } from "./cards.js";
import { button, el, icon } from "./dom.js";
import { count, days, dotted, folders, hours, pathOf, whereabouts } from "./format.js";

export function heading({ occasion, files, trip }, actions, corner) {
  const videos = files.filter((file) => file.video).length;
  const size = [count(occasion.photos, "photo"), videos && count(videos, "video")].filter(Boolean).join(", ");
  const facts = dotted(
    days(occasion),
    hours(occasion),
    whereabouts(occasion),
    size,
    !isTrip(occasion) && folders(occasion),
  );
  const tripLink = trip && el("a", { href: addressOfOccasion(trip), "data-key": "trip" }, `Trip: ${trip.title}`);
  return el(
    "header",
    {},
    title(occasion, actions.rename),
    el("div.corner", {}, corner),
    el("p", { title: occasion.folderUris?.map(pathOf).join("\n") }, tripLink && [tripLink, " · "], facts),
  );
}

function title(occasion, rename) {
  const pencil = button([icon("pencil"), el("span", {}, "Rename")], "R", edit, ".quiet.asks");
  pencil.ariaLabel = "Rename"; // a narrow window hides the word
  const shown = el("div.title", {}, el("h1", { title: occasion.title, ondblclick: edit }, occasion.title), pencil);

  function edit() {
    const input = el("input", {
      value: occasion.title,
      maxlength: 200,
      "aria-label": "Title",
      placeholder: "Leave it empty for the generated title",
      onkeydown: (event) => event.key === "Escape" && end(),
    });
    const form = el(
      "form.title",
      { onsubmit },
      input,
      el("button.primary", {}, "Save"),
      button("Cancel", null, end, ".quiet"),
    );

    function end() {
      form.replaceWith(shown);
      pencil.focus();
    }

    /** If saving fails, what was typed stays. */
    async function onsubmit(event) {
      event.preventDefault();
      const name = input.value.trim();
      if (name === occasion.title || !(name || occasion.named)) return end();
      if (input.readOnly) return;
      input.readOnly = true;
      await rename(name);
      input.readOnly = false;
    }

    shown.replaceWith(form);
    input.focus();
    input.select();
  }

  return shown;
}
