// The service worker: the app's files while offline, and notifications.
/** @import { Notice, Snapshot } from "./types.js" */

import { act, send } from "./api.js";
import { link } from "./links.js";
import { sentence, visible } from "./words.js";

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const CACHE = "app";
/** A notification cuts a longer command short, and nobody should allow what they have seen half of. */
const SHOWN_WHOLE = 120;

const DENY = { action: "deny", title: "Deny" };

/** All files or none, so that the next start never mixes two versions. */
async function refresh() {
  const files = await (await fetch("/files.json")).json();
  await (await caches.open(CACHE)).addAll(files);
}

/**
 * @param {Notice} notice
 * @param {{ body: string, actions?: object[], silent?: boolean, renotify?: boolean }} options
 */
function notify(notice, options) {
  return worker.registration.showNotification(notice.title, {
    ...options,
    tag: notice.title,
    data: notice,
    icon: "/icon-192.png",
  });
}

/** @param {Notice} notice */
async function open({ project, scope, agent }) {
  const address = `/${project ? link(agent ? "agent" : "scope", { project, scope, agent }) : ""}`;
  const [app] = await worker.clients.matchAll({ type: "window" });
  app?.postMessage(address, []);
  await (app ? app.focus() : worker.clients.openWindow(address));
}

/**
 * The push has only the prompt's id. What it asks comes from the server, once the person wants to see it.
 * @param {Notice} notice
 * @param {string} action
 */
async function respond(notice, action) {
  const { project, scope, agent, permission } = notice;
  /** @type {Snapshot} */
  const snapshot = await (await send("GET", "snapshot")).json();
  const team = snapshot.projects
    .find(({ name }) => name === project)
    ?.scopes.find(({ name }) => name === scope)?.agents;
  const dialog = team?.find(({ name }) => name === agent)?.dialog;
  if (dialog?.id !== permission) return notify(notice, { body: "That has been answered already.", silent: true });
  const [{ title, detail, options }] = dialog.questions;
  if (action === "show") {
    if (title.length + detail.length > SHOWN_WHOLE || detail.includes("\n")) return open(notice);
    const actions = [{ action: "allow", title: "Allow" }, DENY];
    return notify(notice, { body: `${title}\n${visible(detail)}`, actions, silent: true });
  }
  const picked = [options.findIndex(({ label }) => label === (action === "allow" ? "Yes" : "No"))];
  await act(project, "answer", { scope, agent, dialog: permission, answers: [{ picked }] });
}

worker.addEventListener("install", (event) => event.waitUntil(refresh().then(() => worker.skipWaiting())));
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("message", (event) => event.waitUntil(refresh().catch(() => {})));

worker.addEventListener("fetch", (event) => {
  if (new URL(event.request.url).pathname.startsWith("/v1/")) return;
  event.respondWith(caches.match(event.request).then((kept) => kept ?? fetch(event.request)));
});

worker.addEventListener("push", (event) => {
  /** @type {Notice} */
  const notice = event.data?.json();
  const actions = notice.permission ? [{ action: "show", title: "Show" }, DENY] : [];
  event.waitUntil(notify(notice, { body: notice.body, actions, renotify: true }));
});

worker.addEventListener("notificationclick", (event) => {
  const { action, notification } = event;
  const notice = /** @type {Notice} */ (notification.data);
  const explain = (/** @type {Error} */ error) => notify(notice, { body: `Not answered. ${sentence(error.message)}.` });
  notification.close();
  event.waitUntil(action ? respond(notice, action).catch(explain) : open(notice));
});
