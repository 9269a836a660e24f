// Every page works without this script. With it, a form's answer changes the page in place, so
// that focus and scroll stay where they were, and a screen reader is told what changed.
import { patch } from "./patch.js";

const POLL_MS = 2500;
const TYPING_MS = 2000; // digits this close together make one number
const OUT_OF_TOUCH = "The server is not answering, so this page may be out of date.";
const byId = (id) => document.getElementById(id);
const parsed = async (answer) => new DOMParser().parseFromString(await answer.text(), "text/html");
const optionFor = (list, text) => [...list.options].find((option) => option.text === text);
// Presses go one at a time, each with the turn that the last one's answer brought. So every press
// counts, and the server still refuses a request that reaches it twice.
const presses = [];
let busy = false;
let sent = 0;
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

function keepingFocus(change) {
  const focused = document.activeElement;
  const heading = focused.closest("section")?.querySelector("h2[tabindex]");
  change();
  if (focused.isConnected) return;
  (byId(focused.id) ?? byId(heading?.id) ?? byId("heading")).focus({ preventScroll: true });
}

// Each list shows what the server has, unless a later choice in it is still to be sent.
function settleLists() {
  for (const list of document.querySelectorAll("[data-submit]")) {
    const chosen = presses.findLast((press) => press.control === list)?.value;
    const option = optionFor(list, chosen) ?? list.querySelector("[selected]") ?? list.options[0];
    option.selected = true;
  }
}

function show(next, address) {
  const sameScreen = next.title === document.title;
  if (address) history[sameScreen ? "replaceState" : "pushState"](null, "", address);
  if (sameScreen) keepingFocus(() => patch(byId("page"), next.getElementById("page")));
  else {
    byId("page").replaceWith(next.getElementById("page"));
    document.title = next.title;
    byId("heading").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  byId("problem")?.scrollIntoView({ block: "center" });
  announce(document);
}

// Whether the presses that wait behind this one still make sense.
async function send(form, button) {
  const fields = new FormData(form, button);
  const target = form.getAttribute("action"); // a field named "action" hides the property
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const posts = form.method === "post";
  const title = document.title;
  let isSlow = false;
  const slow = setTimeout(() => {
    isSlow = true;
    toast(button?.dataset.wait || "Working…", 600);
  }, 400);
  sent += 1;
  if (button?.dataset.then) byId(button.dataset.then).focus({ preventScroll: true });
  try {
    const answer = await (posts ? fetch(target, { method: "POST", body }) : fetch(`${target}?${body}`));
    const next = await parsed(answer);
    const notice = next.getElementById("notice");
    if (notice || isSlow) toast(notice?.textContent ?? "", 15);
    if (!notice) show(next, answer.redirected || !posts ? answer.url : null);
    return answer.ok && title === document.title;
  } catch {
    toast("The server did not answer. Your earlier moves are saved: try again in a moment.", 15);
    return false;
  } finally {
    clearTimeout(slow);
  }
}

async function use({ control, value }) {
  if (control.matches("a")) return location.assign(control.href);
  if (!control.isConnected) control = byId(control.id);
  if (control?.matches("select")) {
    const option = optionFor(control, value);
    const isOvertaken = presses[0]?.control === control && optionFor(control, presses[0].value);
    if (!option) toast(`There are not enough tokens for ${value}.`);
    else if (!option.defaultSelected && !isOvertaken) {
      option.selected = true;
      return send(control.form);
    }
  } else if (control?.getAttribute("aria-disabled")) toast(control.title);
  else if (control?.value === value) return send(control.form, control);
  return true;
}

async function press(control, value) {
  presses.push({ control, value });
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  while (presses.length) {
    const next = presses.shift();
    if (!(await use(next)) && presses.length) {
      const dropped = presses.splice(0).filter((each) => each.control !== next.control || byId("problem"));
      const said = byId("toast").textContent;
      if (dropped.length) toast(`${said} What you pressed after that was not played.`, 15);
    }
    settleLists();
  }
  busy = false;
  document.body.removeAttribute("aria-busy");
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter; // Enter in a list has none, and its change is already sent
  if (button && !button.closest("noscript")) press(button, button.value);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) press(target, target.selectedOptions[0].text);
  if (target.matches("[data-most]")) {
    const tooLarge = target.files[0]?.size > Number(target.dataset.most);
    target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
  }
});

// Quick clicks on +, − and Undo are meant. On anything else the second is a habit, and may even
// land on a page that the first one opened.
let lastClicked;
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (!control) return;
  const again = control === lastClicked;
  if (event.detail > 1 && !(again && control.matches("[data-repeats]"))) {
    if (again && control.matches("#buy, #sell")) toast("A double click trades once.");
    return event.preventDefault();
  }
  lastClicked = control;
  if (control.dataset.toast) toast(control.dataset.toast, 15);
  if (busy && control.matches("a:not([download], [target], .skip)")) {
    event.preventDefault(); // leaving now would lose the presses that wait
    press(control);
  }
});

// Left to itself, a list that has no 10 would take 1 and then 0 as a choice of none.
let typed = { digits: "" };
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.repeat && key === "Enter") event.preventDefault(); // a key held down is one press
  if (!target.matches(".stepper select") || !/^\d$/.test(key)) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const goesOn = typed.target === target && Date.now() - typed.at < TYPING_MS;
  const digits = String(Number((goesOn ? typed.digits : "") + key));
  typed = { target, at: Date.now(), digits: optionFor(target, digits) ? digits : "" };
  press(target, digits);
});

// A jump to the heading is no new page, so the skip link leaves the history alone.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  byId("heading").focus();
});
addEventListener("popstate", () => location.reload());

const turnOf = (root) => root.querySelector("[name=turn]")?.value;

// Whether the lecturer has done something to this team, in which case the page now shows it.
async function catchUp({ home, seen }) {
  const before = sent;
  if ((await (await fetch(`${home}/news`)).text()) === seen) return false;
  let answer = await fetch(location.href);
  const isGone = !answer.ok; // such as the result of a stage that was taken back
  if (isGone) answer = await fetch(home);
  const next = await parsed(answer);
  if (sent !== before) return true;
  const repair = byId("repair")?.textContent;
  show(next, isGone ? home : null);
  if (byId("repair") && byId("repair").textContent !== repair) toast(byId("repair").textContent, 15);
  return true;
}

async function refresh(regions) {
  const before = sent;
  const next = await parsed(await fetch(location.href));
  if (sent !== before) return; // a move's answer is newer than this
  // After a teammate's move, a region alone would bring the new turn to a page that hides the move.
  if (next.title !== document.title || turnOf(next) !== turnOf(document)) return show(next);
  for (const region of regions) {
    const fresh = next.getElementById(region.id);
    if (!fresh || fresh.isEqualNode(region)) continue;
    keepingFocus(() => patch(region, fresh));
    announce(region);
  }
}

async function poll() {
  const regions = document.querySelectorAll("[data-poll]");
  const news = byId("news")?.dataset;
  if ((news || regions.length) && !busy && !document.hidden) {
    try {
      if (!(news && (await catchUp(news))) && regions.length) await refresh(regions);
      if (byId("toast").textContent === OUT_OF_TOUCH) toast("");
    } catch {
      // If the server is restarting, a later round will find it.
      if (!byId("toast").textContent) toast(OUT_OF_TOUCH, 24 * 60 * 60);
    }
  }
  setTimeout(poll, POLL_MS);
}
setTimeout(poll, POLL_MS);
