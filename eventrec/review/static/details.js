// All that the screen of an album or a trip shows: {occasion, files, photos, answers, trip, albums, guesses, telling}.

import { listAll, rpc, unlessMissing } from "./api.js";

/** The album whose guesses are on the screen. */
let previous = {};

async function contentsOf(id) {
  const [files, answers] = await Promise.all([
    listAll("ListPhotos", "photos", { album: { id } }),
    listAll("ListAnswers", "answers", { album: { id } }),
  ]);
  return { files, photos: files.filter((file) => file.primary), answers };
}

/** Undefined for an album that no longer exists. */
export async function readAlbum(id) {
  try {
    const [{ album, guesses, telling }, contents] = await Promise.all([rpc("ExplainAlbum", { id }), contentsOf(id)]);
    const trip = album.tripId && (await rpc("GetTrip", { id }).catch(unlessMissing));
    return { ...contents, occasion: album, trip, guesses, telling };
  } catch (error) {
    return unlessMissing(error);
  }
}

export async function readTrip(id) {
  try {
    const [trip, contents] = await Promise.all([rpc("GetTrip", { id }), contentsOf(id)]);
    const albums = await Promise.all(trip.albumIds.map((albumId) => rpc("GetAlbum", { id: albumId })));
    return { ...contents, occasion: trip, albums, telling: [] };
  } catch (error) {
    return unlessMissing(error);
  }
}

/** Changes with the album itself and with what the user has said of it, but not with what eventrec learns. */
export const subjectOf = ({ occasion, photos, answers }) =>
  [occasion.id, photos.length, photos[0]?.id, ...answers.map(({ id }) => id)].join();

/** Learning from earlier answers must not reorder the guesses while the user is reaching for one. */
export function withSteadyGuesses(details, shownSubject) {
  const isSame = subjectOf(details) === shownSubject && previous.occasion?.id === details.occasion.id;
  if (!isSame || !previous.guesses.length) previous = details;
  return { ...details, guesses: previous.guesses, telling: previous.telling };
}

/** The album, or the trip, that holds this photo now. Ids may change in a split, a join or a move, but photos stay. */
export async function occasionAt({ uri }, wantsTrip = false) {
  const trip = wantsTrip && (await rpc("GetTrip", { uri }).catch(unlessMissing));
  return trip || rpc("GetAlbum", { uri });
}
