// Starts the app, and shows the screen that the address names.
/** @import { Place, Screen } from "./types.js" */

import { bulletins, call } from "./api.js";
import { h, scrollerOf } from "./dom.js";
import { frame } from "./frame.js";
import { parse } from "./links.js";
import { keepSnapshot, listen, live, recallSnapshot, stopListening } from "./live.js";
import { fault, warn } from "./parts/feedback.js";
import { policy } from "./parts/policy.js";
import { agent } from "./screens/agent.js";
import { backlog, docs, task } from "./screens/backlog.js";
import { checks, diff } from "./screens/diff.js";
import { dispatch } from "./screens/dispatch.js";
import { needs } from "./screens/needs.js";
import { notes } from "./screens/notes.js";
import { pane } from "./screens/pane.js";
import { pairing, pairWith } from "./screens/pair.js";
import { project, projects } from "./screens/projects.js";
import { scope } from "./screens/scope.js";
import { pushManager, settings } from "./screens/settings.js";
import { trash } from "./screens/trash.js";
import { recall, wipe } from "./vault.js";

/** @type {Map<string, (place: Place) => Screen>} */
const SCREENS = new Map(
  Object.entries({
    needs,
    projects,
    project,
    scope,
    agent,
    pane,
    diff,
    checks,
    new: dispatch,
    backlog,
    task,
    docs,
    notes,
    trash,
    settings,
  }),
);

/** @type {{ hash: string, screen: Screen, updateFrame: () => void } | undefined} */
let shown;
/** Whose conversation the stream is about. Nothing while there is no stream. */
let followed = "";
/** @type {Map<string, number>} */
const scrolled = new Map();

/** @param {string} change */
function tell(change) {
  shown?.updateFrame();
  shown?.screen.update?.(change);
}

function connect() {
  followed = JSON.stringify(shown?.screen.follows ?? null);
  if (shown && !document.hidden) listen(shown.screen.follows, tell);
  else stopListening();
}

async function navigate() {
  const { screen: name, token, place } = parse(location.hash);
  if (token !== undefined) {
    history.replaceState(null, "", "/");
    return pairWith(token).then(start, async (error) =>
      (await recall("token")) ? start() : showPairing(fault(error)),
    );
  }
  if (!(await recall("token"))) return showPairing();
  shown?.screen.leave?.();
  if (shown) scrolled.set(shown.hash, scrollerOf(shown.screen.body).scrollTop);
  const screen = (SCREENS.get(name) ?? needs)(place);
  shown = { hash: location.hash, screen, updateFrame: frame(name, place.project, screen) };
  tell("all");
  scrollerOf(screen.body).scrollTop = scrolled.get(location.hash) ?? 0;
  if (followed !== JSON.stringify(screen.follows ?? null)) connect();
}

/** @param {HTMLElement} [why] */
function showPairing(why) {
  shown?.screen.leave?.();
  stopListening();
  [shown, followed, live.snapshot, document.title] = [undefined, "", null, "pm"];
  document.body.replaceChildren(pairing(why, start));
}

async function start() {
  followed = "";
  await recallSnapshot();
  await navigate();
  if (shown)
    live.home = await call("GET", "device").then(
      (device) => device.home,
      () => live.home,
    );
}

bulletins.addEventListener("warning", (event) => warn(/** @type {CustomEvent} */ (event).detail));
bulletins.addEventListener("unpaired", async (event) => {
  if (!shown) return;
  showPairing(
    h("div", "note warning", /** @type {CustomEvent} */ (event).detail ?? "This device's access was revoked."),
  );
  history.replaceState(null, "", "/");
  await wipe();
  await (await (await pushManager())?.getSubscription())?.unsubscribe();
});
addEventListener("hashchange", navigate);
addEventListener("online", connect);
document.addEventListener("visibilitychange", () => {
  keepSnapshot();
  connect();
});
// Ages grow with no event to say so.
setInterval(() => tell("time"), 30_000);

start();
navigator.serviceWorker?.addEventListener("message", ({ data }) => location.assign(data));
navigator.serviceWorker
  ?.register(policy("worker").createScriptURL("/worker.js"), { type: "module" })
  .then(({ active }) => active?.postMessage("refresh", []));
