// This device: its notifications, and leaving the server.
/** @import { Device, Screen } from "../types.js" */

import { bulletins, call, Refusal } from "../api.js";
import { h } from "../dom.js";
import { link } from "../links.js";
import { stopListening } from "../live.js";
import { button, confirmed, loaded, say } from "../parts/feedback.js";
import { list, row } from "../parts/rows.js";

export async function pushManager() {
  return (await navigator.serviceWorker?.getRegistration())?.pushManager;
}

/**
 * @param {PushManager} manager
 * @param {Device} device
 */
async function subscribe(manager, device) {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Refusal(400, {
      cause: "the browser does not allow notifications",
      hint: "allow them in its settings for this site",
    });
  }
  // An older one may be bound to another key.
  await (await manager.getSubscription())?.unsubscribe();
  await call(
    "POST",
    "device/push",
    await manager.subscribe({ userVisibleOnly: true, applicationServerKey: device.push_key }),
  );
}

/**
 * @param {Device} device
 * @param {() => unknown} refresh
 */
async function notifications(device, refresh) {
  const manager = await pushManager();
  if (!manager) {
    return [
      h(
        "p",
        {},
        "This browser cannot get them here. It takes HTTPS, and on an iPhone the app on the Home Screen. pm serve ntfy is another way.",
      ),
    ];
  }
  if (!device.has_push) {
    const on = button("Turn on", () => subscribe(manager, device).then(refresh), "primary");
    return [h("p", {}, "One for each new need, with names only and nothing that was said."), on];
  }
  const trial = button("Send a trial", () => call("POST", "device/push/trial").then(() => say("Sent.")));
  const off = button("Turn off", () => call("POST", "device/push", null).then(refresh));
  return [h("p", {}, "They are on."), h("div", "even", trial, off)];
}

async function forget() {
  // The stream would hear of this as of a revoke.
  stopListening();
  const isUnpaired = await Promise.race([
    call("DELETE", "device").then(
      () => true,
      () => false,
    ),
    new Promise((resolve) => setTimeout(resolve, 5000, false)),
  ]);
  const rest = "The server could not be told, so it lists this device until you run pm serve revoke.";
  bulletins.dispatchEvent(
    new CustomEvent("unpaired", { detail: `This device has forgotten the server. ${isUnpaired ? "" : rest}` }),
  );
}

/** @returns {Screen} */
export function settings() {
  const [device, refresh] = loaded(async () => {
    /** @type {Device} */
    const own = await call("GET", "device");
    return [
      h(
        "div",
        "panel stack",
        h("strong", {}, location.host),
        h("small", {}, `pm ${own.version} · paired as ${own.name}`),
      ),
      h("h3", {}, "Notifications"),
      h("div", "panel stack", await notifications(own, () => refresh())),
    ];
  });
  const leave = confirmed(
    "Forget this server",
    () => [`Forget ${location.host}?`, "This device is unpaired, and its token, snapshot and drafts are erased."],
    forget,
    "danger",
  );
  const body = h(
    "div",
    "stack",
    device,
    list(row(link("trash"), "Undo", null, "Merges and deletes, also of whole projects")),
    leave,
  );
  return { title: "Settings", body, update: (change) => change === "all" && refresh() };
}
