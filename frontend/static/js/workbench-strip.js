// The filmstrip: pictures, loudness and frame times, which the server makes in strips of half a minute.

import { changes, pollSoon, request, state } from "./workbench-store.js";

export const STRIP_S = 30; // Strip.LENGTH_S
const PICTURES = 15; // in a strip
const MAX_WANTED = 48;
const MAX_LOADED = 12;
const SAME_FRAME_S = 0.0011;
const LEAST_RANGE_DB = 12; // or steady noise would look like a roar

const loaded = new Map(); // by id; null while it loads
const asked = new Set();
let lastAsked = "";

const rowOf = (number) => state.strips.find((strip) => strip.number === number);
const numberAt = (seconds) => Math.floor((seconds + SAME_FRAME_S) / STRIP_S);
export const stripAt = (seconds) => loaded.get(rowOf(numberAt(seconds))?.id);
export const errorAt = (seconds) => rowOf(numberAt(seconds))?.error;

/** Have the strips of these [start, end] spans made, and fetch the first of them. */
export function want(spans, duration) {
  const numbers = new Set();
  for (const [start, end] of spans) {
    const last = Math.min(numberAt(end), Math.ceil(duration / STRIP_S) - 1);
    for (let number = Math.max(numberAt(start), 0); number <= last; number += 1) numbers.add(number);
  }
  const wanted = [...numbers].slice(0, MAX_WANTED);
  wanted.slice(0, MAX_LOADED).map(rowOf).filter((row) => row?.status === "ready").forEach(load);
  if (String(wanted) === lastAsked) return;
  lastAsked = String(wanted);
  const isSettled = (number) => rowOf(number)?.status === "ready" || (rowOf(number)?.error && asked.has(number));
  const missing = wanted.filter((number) => !isSettled(number));
  missing.forEach((number) => asked.add(number));
  if (!missing.length) return;
  request("POST", "strips/", new URLSearchParams(missing.map((number) => ["number", number])))
    .then(() => pollSoon(true), () => (lastAsked = ""));
}

async function load({ id, number }) {
  if (loaded.has(id)) return;
  loaded.set(id, null);
  try {
    const strip = await request("GET", `/strips/${id}/`);
    const image = Object.assign(new Image(), { src: strip.pictures });
    await image.decode();
    loaded.set(id, { ...strip, image, start_s: number * STRIP_S });
    changes.dispatchEvent(new Event("change"));
  } catch {
    loaded.delete(id); // the next change tries again
  }
}

/** The time of the frame `step` frames from the one on screen at `seconds`; undefined while it is not known. */
export function frameTime(seconds, step = 0) {
  if (!stripAt(seconds)) return undefined;
  const frames = [-STRIP_S, 0, STRIP_S].flatMap((away) => stripAt(seconds + away)?.frames_s ?? []);
  const index = frames.findLastIndex((frame) => frame <= seconds + SAME_FRAME_S);
  return index < 0 ? undefined : frames[index + step];
}

const canvas = document.getElementById("filmstrip");

export function draw([start, end], event, events, playhead) {
  const scale = devicePixelRatio;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  const x = (seconds) => ((seconds - start) / (end - start)) * width;
  const split = Math.round(height * 0.58);
  const bar = (colour, seconds, top = 0) => {
    pen.fillStyle = colour;
    pen.fillRect(x(seconds) - 1, top, 2, height - top);
  };

  const count = Math.max(Math.round(width / ((split * 16) / 9)), 6);
  for (let cell = 0; cell < count; cell += 1) {
    const seconds = start + ((cell + 0.5) / count) * (end - start);
    const strip = stripAt(seconds);
    if (!strip) continue;
    const [whole, cellWidth] = [strip.image.width / PICTURES, width / count];
    const part = Math.min(whole, (strip.image.height * cellWidth) / split);
    const index = Math.max(Math.floor(((seconds - strip.start_s) / STRIP_S) * PICTURES), 0);
    const left = index * whole + (whole - part) / 2;
    pen.drawImage(strip.image, left, 0, part, strip.image.height, cell * cellWidth, 0, cellWidth - 1, split);
  }

  if (event?.window_end_s > event?.window_start_s) {
    pen.fillStyle = "rgb(245 200 114 / .22)";
    pen.fillRect(x(event.window_start_s), split, x(event.window_end_s) - x(event.window_start_s), height);
  }
  const levels = [];
  for (let second = Math.floor(start); second < end; second += 1) {
    const level = stripAt(second)?.loudness_db[second % STRIP_S];
    if (level !== undefined) levels.push([second, level]);
  }
  const sorted = levels.map(([, level]) => level).sort((a, b) => a - b);
  const floor = sorted[Math.floor(sorted.length / 10)];
  const range = Math.max(sorted.at(-1) - floor, LEAST_RANGE_DB);
  Object.assign(pen, { fillStyle: "#7fdca6", font: "13px system-ui" });
  if (!levels.length) pen.fillText(stripAt(playhead) ? "No sound" : errorAt(playhead) || "Making the filmstrip…", 8, height - 14);
  for (const [second, level] of levels) {
    const tall = 2 + (Math.max(level - floor, 0) / range) * (height - split - 6);
    pen.fillRect(x(second), height - tall, Math.max(x(second + 1) - x(second) - 1, 1), tall);
  }

  for (const other of events) {
    if (other.video_s !== null && !other.rejected) bar(other.id === event?.id ? "#f5c872" : "#9fb0a6", other.video_s, split);
  }
  bar("#fff", playhead);
}
