// Calls to the server. Messages are those of proto/eventrec/v1/eventrec.proto; 64-bit numbers arrive as strings.

export const ENDED = "The review command is no longer running. Run “eventrec review” again.";

/** The response, or an error with the server's reason. */
export async function request(route, options) {
  const response = await fetch(route, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(ENDED);
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { notFound: response.status === 404 });
}

export const post = async (route, body = {}) =>
  (await request(route, { method: "POST", body: JSON.stringify(body) })).json();

export const rpc = (name, message) => post(`rpc/${name}`, message);

/** For `catch`: what does not exist becomes undefined. */
export function unlessMissing(error) {
  if (!error.notFound) throw error;
}

/** The `field` of every page of a list. */
export async function listAll(name, field, message = {}) {
  const items = [];
  let token = "";
  do {
    const response = await rpc(name, { ...message, page: { size: 1000, token } });
    items.push(...response[field]);
    token = response.nextPageToken;
  } while (token);
  return items;
}

export const thumbnailUrl = (photo, size) => `photos/${photo.id}/${size}`;
