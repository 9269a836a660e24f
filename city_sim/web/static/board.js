// Every page works without this script. With it, a form's answer replaces the page in place, so
// that focus and scroll stay where they were, and a screen reader is told what changed.
"use strict";

const POLL_MS = 2500;
const byId = (id) => document.getElementById(id);
const parsed = async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html");
let busy = null; // the id of the control whose form is on its way, or "" if it has none
const waiting = new Map(); // controls used meanwhile, by id, each list with its chosen text
let toastTimer;

function toast(text, seconds = 6) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), seconds * 1000);
}

function announce(root) {
  const near = document.activeElement.closest(".card")?.querySelector("[data-say-near]");
  const parts = [near, ...root.querySelectorAll("[data-say]")].filter(Boolean);
  byId("spoken").textContent = parts.map((part) => part.textContent.trim()).join(". ");
}

function show(next, address, focused) {
  const sameScreen = next.title === document.title;
  byId("page").replaceWith(next.getElementById("page"));
  document.title = next.title;
  if (address) history[sameScreen ? "replaceState" : "pushState"](null, "", address);
  const kept = sameScreen && focused && byId(focused);
  (kept || byId("heading")).focus({ preventScroll: true });
  if (!kept) scrollTo(0, 0);
  byId("problem")?.scrollIntoView({ block: "center" });
  announce(document);
}

async function send(form, button, control) {
  const fields = new FormData(form, button);
  const target = form.getAttribute("action"); // a field named "action" hides the property
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const posts = form.method === "post";
  const slow = setTimeout(() => toast(button?.dataset.wait || "Working…", 600), 400);
  const title = document.title;
  let played = false;
  busy = control?.id ?? "";
  document.body.setAttribute("aria-busy", "true");
  try {
    const answer = await (posts ? fetch(target, { method: "POST", body }) : fetch(`${target}?${body}`));
    const next = await parsed(answer);
    const focused = document.activeElement.id || control?.id;
    const notice = next.getElementById("notice");
    toast(notice ? notice.textContent : "");
    if (!notice) show(next, answer.redirected || !posts ? answer.url : null, focused);
    played = answer.ok && title === document.title;
  } catch {
    toast("The server did not answer. Your earlier moves are saved: try again in a moment.", 15);
    if (form.querySelector("[data-submit]")) form.reset();
  } finally {
    clearTimeout(slow);
    busy = null;
    document.body.removeAttribute("aria-busy");
  }
  if (!played) waiting.clear(); // they were meant for a page that is gone, or for a move that failed
  useWhatWaited();
}

// On the new page, whose forms carry the new turn.
function useWhatWaited() {
  for (const [id, chosen] of waiting) {
    if (busy !== null) return;
    waiting.delete(id);
    const control = byId(id);
    const option = [...(control?.options ?? [])].find((each) => each.text === chosen);
    if (control && chosen === undefined) control.form.requestSubmit(control);
    else if (!option) toast("That choice is no longer open.");
    else if (!option.selected) {
      option.selected = true;
      control.form.requestSubmit();
    }
  }
}

// The answer to a first click can arrive before the second, which would then be a new move.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button, a")) return;
  event.preventDefault();
  if (event.target.closest(".stepper")) toast("A double click counts once. The list sets any number.");
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter;
  const form = event.target;
  const control = button ?? [...form.elements].find((each) => each.matches("[data-submit]"));
  if (button?.getAttribute("aria-disabled")) toast(button.title);
  else if (busy === null) send(form, button, control);
  else if (control && !button) waiting.set(control.id, control.selectedOptions[0].text);
  else if (!button?.id || !form.elements.turn) toast("Still working. Try that again in a moment.");
  else if (button.id !== busy) waiting.set(button.id, undefined); // twice on one button counts once
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
  if (target.matches("[data-most]")) {
    const tooLarge = target.files[0]?.size > Number(target.dataset.most);
    target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
  }
});

// A jump to the heading is no new page, so the skip link leaves the history alone.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  byId("heading").focus();
});
addEventListener("popstate", () => location.reload());

async function refresh(regions) {
  const next = await parsed(await fetch(location.href));
  for (const region of regions) {
    const fresh = next.getElementById(region.id);
    if (!fresh || !region.isConnected || fresh.outerHTML === region.outerHTML) continue;
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    region.replaceWith(fresh);
    if (focused) byId(focused)?.focus({ preventScroll: true });
    announce(fresh);
  }
}

async function poll() {
  const regions = document.querySelectorAll("[data-poll]");
  // If the server is restarting, a later round will find it.
  if (regions.length && busy === null && !document.hidden) await refresh(regions).catch(() => {});
  setTimeout(poll, POLL_MS);
}
setTimeout(poll, POLL_MS);
