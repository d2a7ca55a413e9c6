// What this device keeps: its token, the last snapshot and drafts. The service worker reads it too.

const STORE = "kept";

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function result(request) {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

function open() {
  const request = indexedDB.open("pm");
  request.addEventListener("upgradeneeded", () => request.result.createObjectStore(STORE));
  return result(request);
}

async function store() {
  database ??= open();
  return (await database).transaction(STORE, "readwrite").objectStore(STORE);
}

/** @param {string} key */
export async function recall(key) {
  return result((await store()).get(key));
}

/**
 * @param {string} key
 * @param {unknown} value Nothing, or empty text, removes the key.
 */
export async function keep(key, value) {
  const kept = await store();
  await (value ? result(kept.put(value, key)) : result(kept.delete(key)));
}

export async function wipe() {
  await result((await store()).clear());
}
