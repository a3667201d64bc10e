// An album opened from the library, to look at or to correct.

import { albumScreen } from "./album.js";
import { allWritten, give } from "./answers.js";
import { rpc } from "./api.js";
import { questionAt } from "./queue.js";
import { button, state } from "./dom.js";
import { backToLibrary } from "./library.js";
import { go, present } from "./router.js";

export async function openedView({ id }, queue) {
  await allWritten();
  const back = button("Back to the library", "Esc", backToLibrary, ".quiet");
  const explanation = await rpc("ExplainAlbum", { id }).catch((error) => {
    if (!error.notFound) throw error;
  });
  if (!explanation) {
    const element = state("photo", "This album is gone", "Its photos were removed, or are now in another album.", back);
    return { element, keys: { Escape: backToLibrary } };
  }
  const { album } = explanation;

  function label(answer, text) {
    give(album, answer, text, () => go("album", { id }));
    queue.outdate(id);
    backToLibrary();
  }

  function reshape(answer, text, uris, gone) {
    const reopen = (saved) =>
      present(() => saved.then(async () => go("album", { id: (await questionAt(uris[0])).id })));
    queue.outdate(id, gone);
    reopen(give(album, answer, text, reopen));
  }

  const { element, keys } = albumScreen({ explanation }, back, { label, reshape });
  return { element, keys: { ...keys, Escape: backToLibrary } };
}
