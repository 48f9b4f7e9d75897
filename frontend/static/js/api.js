// Buttons and forms call the API through htmx. This shows what went wrong, and tells the page what went well.

/** The sentences in an error reply of the API. */
export function explain(status, body) {
  try {
    const reply = JSON.parse(body);
    return (reply.detail ? [reply.detail] : Object.values(reply)).flat().join(" ");
  } catch {
    return status ? `The server could not do that (error ${status}). Try again.` : "The server cannot be reached.";
  }
}

let toastTimer;

export function toast(text, level = "success") {
  const box = document.getElementById("toast");
  box.className = `notice toast ${level}`;
  box.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), level === "error" ? 12000 : 4000);
}

export function announceChange() {
  document.body.dispatchEvent(new Event("changed"));
}

// `data-then` is "reload" or an address to go to; `data-done` is a sentence to show.
document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig, xhr, successful } }) => {
  if (requestConfig.verb === "get") return;
  const source = requestConfig.elt;
  const errorBox = source.querySelector(".form-error");
  errorBox?.replaceChildren();
  if (!successful) {
    const text = explain(xhr.status, xhr.responseText);
    if (errorBox) errorBox.textContent = text;
    else toast(text, "error");
    if (xhr.status === 409) announceChange(); // someone else was first: show what they did
    return;
  }
  const { then, done } = source.dataset;
  source.closest("dialog")?.close();
  if (done) toast(done);
  if (then) location.assign(then === "reload" ? location.pathname + location.search : then);
  else announceChange();
});

document.addEventListener("click", ({ target }) => {
  target.closest("[data-close]")?.closest("dialog").close();
  const opener = target.closest("[data-open]");
  if (opener) {
    const dialog = document.getElementById(opener.dataset.open);
    dialog.querySelector("form")?.reset();
    dialog.querySelector(".form-error")?.replaceChildren();
    dialog.dispatchEvent(new CustomEvent("opening", { detail: opener.dataset }));
    dialog.showModal();
  }
  target.closest("input[readonly]")?.select();
});
