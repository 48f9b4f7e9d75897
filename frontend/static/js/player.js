// Plays a game's files as one video. Times here are the game's video time, in seconds.

const video = () => document.getElementById("game-video");
const tracks = () => JSON.parse(document.getElementById("playlist").textContent);
const trackIndex = () => Number(video().dataset.track);

export function formatTime(seconds) {
  const whole = Math.floor(seconds);
  const parts = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":").replace(/^00:/, "");
}

/** The time on screen; null when there is no video that this browser can play. */
export function now() {
  if (!video() || video().error) return null;
  const { start, offset } = tracks()[trackIndex()];
  return Math.round((start + Math.max(video().currentTime - offset, 0)) * 1000) / 1000;
}

export function pause() {
  video()?.pause();
}

export function seek(seconds, { play = !video().paused } = {}) {
  const index = Math.max(tracks().findLastIndex((track) => track.start <= seconds), 0);
  const { url, start, offset } = tracks()[index];
  if (index !== trackIndex()) {
    video().dataset.track = index;
    video().src = url;
  }
  video().currentTime = Math.max(seconds - start, 0) + offset;
  if (play) video().play().catch(() => {}); // refused or overtaken by the next seek: the controls show it
}

function show() {
  const scrubber = document.getElementById("scrubber");
  if (!video() || !scrubber) return;
  // A browser that lacks the picture's codec may still play the sound, and report no error.
  const isBlind = video().readyState > 0 && !video().videoWidth;
  document.getElementById("unplayable").hidden = !(video().error || isBlind);
  if (now() !== null && video().readyState > 0) {
    scrubber.value = now();
    scrubber.setAttribute("aria-valuetext", formatTime(now()));
  }
}

// The player may be replaced at any time, and media events do not bubble, so they are caught on the way down.
function on(type, handler) {
  document.addEventListener(type, ({ target }) => target === video() && handler(), true);
}

["timeupdate", "loadedmetadata", "error"].forEach((type) => on(type, show));
on("ended", () => {
  const next = tracks()[trackIndex() + 1];
  if (next) seek(next.start, { play: true });
});
document.addEventListener("htmx:afterSettle", show);
document.addEventListener("input", ({ target }) => target.id === "scrubber" && seek(target.valueAsNumber));
document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-seek]");
  if (link && video()) {
    seek(Number(link.dataset.seek));
    video().scrollIntoView({ block: "nearest" });
  }
});
show();
