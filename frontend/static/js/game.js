// The game page's dialogs and its buttons that take the player's time.

import { toast } from "./api.js";
import * as player from "./player.js";

const clipDialog = document.getElementById("clip-dialog");
const clipVideo = clipDialog.querySelector("video");

clipDialog.addEventListener("opening", ({ detail: { src, title } }) => {
  player.pause();
  clipDialog.querySelector("h2").textContent = title;
  clipVideo.src = src;
});
clipDialog.addEventListener("close", () => {
  clipVideo.removeAttribute("src");
  clipVideo.load();
});

/** [-][H:]MM:SS.mmm, exact enough to name one frame. */
function exactTime(seconds) {
  if (seconds === null) return "";
  const ms = Math.round(Math.abs(seconds) * 1000);
  const fraction = ms % 1000 ? `.${String(ms % 1000).padStart(3, "0")}` : "";
  return (seconds < 0 ? "-" : "") + player.formatTime(ms / 1000) + fraction;
}

// A dialog's fields start from the `data-` attributes of the button that opened it.
for (const dialog of document.querySelectorAll("dialog:has(form)")) {
  const form = dialog.querySelector("form");
  dialog.addEventListener("opening", ({ detail }) => {
    player.pause();
    form.dataset.url = detail.url ?? "";
    if (detail.title) dialog.querySelector("h2").textContent = detail.title;
    for (const field of form.elements) {
      const value = detail[field.name];
      if (value === undefined) continue;
      const isTime = value && "time" in field.dataset;
      field.value = isTime ? exactTime(value === "now" ? player.now() : Number(value)) : value;
    }
  });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-take-time]");
  if (button) button.form.querySelector("[data-time]").value = exactTime(player.now());
});

document.addEventListener("htmx:configRequest", (event) => {
  const { elt, parameters } = event.detail;
  if (elt.dataset.url) event.detail.path = elt.dataset.url;
  if (!elt.dataset.now) return;
  if (player.now() === null) {
    event.preventDefault();
    toast("This browser cannot play the video, so type the time in.", "error");
  }
  parameters[elt.dataset.now] = player.now();
});
