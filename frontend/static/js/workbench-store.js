// The game as the server last told it, and this page's changes on their way there.

import { explain } from "./api.js";

const BUSY_POLL_MS = 700;
const IDLE_POLL_MS = 8000;

export const state = JSON.parse(document.getElementById("state").textContent);
export const gameId = Number(document.getElementById("workbench").dataset.game);
export const changes = new EventTarget(); // "change" whenever `state` or the number of pending writes differs

const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "X-Workbench": "1" };
const successors = new Map(); // the version that one of our own writes made of "id:version"
const unsaved = []; // [event id, fields] of each write that is not answered yet
let line = Promise.resolve();
let pending = 0;
let writes = 0;
let timer;

export const isSaving = () => pending > 0;
const announce = () => changes.dispatchEvent(new Event("change"));
const refusal = (message, status) => Object.assign(new Error(message), { status });

/** The reply's JSON. A refusal throws its sentences, with the reply's status. */
export async function request(method, url, body) {
  const isJson = body && !(body instanceof URLSearchParams);
  const reply = await fetch(url, {
    method,
    headers: isJson ? { ...headers, "Content-Type": "application/json" } : headers,
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => null);
  if (reply?.redirected || reply?.status === 401) throw refusal("You are signed out. Reload the page.", 401);
  const text = reply ? await reply.text() : "";
  if (!reply?.ok) throw refusal(explain(reply?.status, text), reply?.status);
  return text ? JSON.parse(text) : null;
}

/** The events in playing order, with the changes that are on their way. */
export function events() {
  const merged = state.events.map((event) =>
    Object.assign({}, event, ...unsaved.filter(([id]) => id === event.id).map(([, fields]) => fields)));
  return merged.sort((a, b) => (a.video_s ?? Number.MAX_VALUE) - (b.video_s ?? Number.MAX_VALUE));
}

export async function refresh() {
  const before = writes;
  const fresh = await request("GET", "state/").catch(() => null);
  if (fresh && before === writes) Object.assign(state, fresh); // or else it is older than what a write returned
  announce();
  pollSoon();
}

export function pollSoon(isBusy = state.is_analysing || state.strips.some((strip) => strip.status === "wanted")) {
  clearTimeout(timer);
  timer = setTimeout(() => (document.hidden || pending ? pollSoon() : refresh()), isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
}

/** Writes go one at a time, in the order of the keys, so that nobody waits for one and none overtakes another. */
export function write(send) {
  pending += 1;
  announce();
  const done = line.then(async () => {
    try {
      return await send();
    } finally {
      writes += 1;
      if (pending === 1) await refresh();
      pending -= 1;
      announce();
    }
  });
  line = done.catch(() => {});
  return done;
}

/** The version that this page's own writes have made of the one that the person saw. */
export function ownVersion(id, version) {
  while (successors.has(`${id}:${version}`)) version = successors.get(`${id}:${version}`);
  return version;
}

export function edit(id, seenVersion, fields) {
  const shown = [id, "video_s" in fields ? { ...fields, tagged_s: fields.video_s } : fields];
  unsaved.push(shown);
  return write(async () => {
    try {
      const version = ownVersion(id, seenVersion);
      const saved = await request("PATCH", `/api/v1/events/${id}/`, { ...fields, version });
      if (saved.version !== version) successors.set(`${id}:${version}`, saved.version);
      state.events = state.events.map((event) => (event.id === id ? saved : event));
    } finally {
      unsaved.splice(unsaved.indexOf(shown), 1);
    }
  });
}

export function add(fields) {
  return write(async () => {
    const saved = await request("POST", "/api/v1/events/", { ...fields, game: gameId });
    state.events.push(saved);
    return saved;
  });
}

const beyondUndoing = new Set();

/** Takes back this person's last change here, also from before a reload. Gives the new change, or null. */
export function undo() {
  return write(async () => {
    const id = (await request("GET", "state/")).undo_ids.find((each) => !beyondUndoing.has(each));
    if (!id) return null;
    return request("POST", `/api/v1/changes/${id}/undo/`).catch((error) => {
      if ([400, 409].includes(error.status)) beyondUndoing.add(id);
      throw error;
    });
  });
}

addEventListener("beforeunload", (event) => pending && event.preventDefault());
pollSoon();
