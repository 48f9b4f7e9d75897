// Plays the game's files, or the proxies of those that browsers cannot play, as one video.
// Three players lie on top of each other: one shows, one waits at the next event, one at the next file.

import { state } from "./workbench-store.js";
import { STRIP_S, errorAt, stripAt } from "./workbench-strip.js";

const INTO_FRAME_S = 0.002; // frame times are rounded to milliseconds, so the exact one may show the frame before
const LAST_FRAME_S = 0.01;
const AHEAD_S = 10;

const stage = document.getElementById("stage");
const notice = document.getElementById("stage-notice");
const players = [...stage.querySelectorAll("video")].map((video) => ({ video, source: null, at: null }));
let [shown, atNextEvent, atNextFile] = players;
let target = 0;
let rate = 1;
let playing = false;

export const moves = new EventTarget(); // "move" whenever the time, or what is on screen, differs
export const isPlaying = () => playing;
export const speed = () => rate;
export const duration = () => state.tracks.reduce((sum, track) => sum + track.duration_s, 0);
export const within = (seconds) => Math.max(Math.min(seconds, duration() - LAST_FRAME_S), 0);

const nextFrame = () => new Promise(requestAnimationFrame);
const afterPaint = () => nextFrame().then(nextFrame).then(nextFrame);

function sourceAt(seconds) {
  const track = state.tracks.findLast(({ start_s }) => start_s <= seconds + 0.001);
  if (track?.is_playable) return { ...track, end_s: track.start_s + track.duration_s };
  const strip = stripAt(seconds);
  if (!strip?.proxy) return null;
  return { url: strip.proxy, start_s: strip.frames_s[0], offset_s: 0, end_s: strip.start_s + STRIP_S };
}

function cue(player, seconds) {
  const source = sourceAt(seconds);
  const isSameFile = source && source.url === player.source?.url;
  if (isSameFile && player.at === seconds) return;
  Object.assign(player, { source, at: seconds });
  if (!source) return;
  if (!isSameFile) player.video.src = source.url;
  player.video.currentTime = Math.max(seconds - source.start_s, 0) + source.offset_s + INTO_FRAME_S;
}

export function now() {
  if (!playing || !shown.source || !shown.video.readyState) return target;
  return within(shown.source.start_s + shown.video.currentTime - shown.source.offset_s);
}

/** Whether the place that `now` names can be seen, or will be as soon as a seek ends. */
export const canShow = () => Boolean(shown.source) && !shown.video.error;

export function seek(seconds) {
  target = within(seconds);
  const url = sourceAt(target)?.url;
  if (url && atNextEvent.source?.url === url && atNextEvent.at === target) [shown, atNextEvent] = [atNextEvent, shown];
  else if (url && url !== shown.source?.url && url === atNextFile.source?.url) [shown, atNextFile] = [atNextFile, shown];
  cue(shown, target);
  for (const player of players) {
    player.video.classList.toggle("showing", player === shown && Boolean(url));
    player.video.playbackRate = rate;
    if (player === shown && playing && url) {
      player.at = null;
      player.video.play().catch(() => {}); // overtaken by the next seek
    } else player.video.pause();
  }
  report();
}

let preloading = null;
let toPreload;

/** Only once the present picture has been drawn: decoding another would hold it up. */
export function preload(seconds) {
  toPreload = within(seconds);
  preloading ??= afterPaint().then(() => {
    preloading = null;
    if (isUp()) cue(atNextEvent, toPreload);
  });
}

export function play() {
  playing = true;
  seek(target);
  follow();
}

/** Seeks as well, since a player may stop a frame away from the time that it tells. */
export function pause() {
  const seconds = now();
  playing = false;
  seek(seconds);
}

export function setSpeed(value) {
  shown.video.playbackRate = rate = value;
  report();
}

/** After a proxy has arrived. */
export function retry() {
  if (!shown.source) seek(target);
}

const isUp = () => canShow() && shown.video.readyState >= 2 && !shown.video.seeking;

function report() {
  stage.dataset.shows = isUp() ? now().toFixed(3) : "";
  if (!shown.source) notice.textContent = errorAt(target) || "Browsers cannot play this file. A copy of this part is being made…";
  else notice.textContent = shown.video.error ? "The video could not be loaded. Reload the page." : "";
  moves.dispatchEvent(new Event("move"));
}

let following;

function follow() {
  cancelAnimationFrame(following);
  if (!playing) return;
  if (shown.source) {
    const { end_s } = shown.source;
    if (end_s < duration() && end_s - now() < AHEAD_S * rate) cue(atNextFile, end_s);
    report();
  }
  following = requestAnimationFrame(follow);
}

for (const player of players) {
  for (const type of ["seeked", "loadeddata", "canplay", "error"]) {
    player.video.addEventListener(type, () => player === shown && report());
  }
  player.video.addEventListener("loadedmetadata", () => (player.video.playbackRate = rate));
  player.video.addEventListener("ended", () => {
    if (player !== shown || !playing) return;
    if (player.source.end_s < duration() - LAST_FRAME_S) seek(player.source.end_s);
    else pause();
  });
}
