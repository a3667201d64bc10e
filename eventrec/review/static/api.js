// Calls to the server. Messages are those of proto/eventrec/v1/eventrec.proto; 64-bit numbers arrive as strings.

export const ENDED = "The review command is no longer running. Run “eventrec review” again.";

export async function post(route, body = {}) {
  const response = await fetch(route, { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  if (!response || response.status === 403) throw new Error(ENDED);
  const result = await response.json();
  if (!response.ok) throw Object.assign(new Error(result.error), { notFound: response.status === 404 });
  return result;
}

export const rpc = (name, request) => post(`rpc/${name}`, request);

/** The `field` of every page of a list. */
export async function listAll(name, field, request = {}) {
  const items = [];
  let token = "";
  do {
    const response = await rpc(name, { ...request, page: { size: 1000, token } });
    items.push(...response[field]);
    token = response.nextPageToken;
  } while (token);
  return items;
}

export const thumbnailUrl = (photo, size) => `photos/${photo.id}/${size}`;
