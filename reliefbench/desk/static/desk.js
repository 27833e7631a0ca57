// What every page shares: the person's name, the work in the background, and saving.

const STATUS_SECONDS = 2;
const TIMEOUT_SECONDS = 30;
const UNREACHABLE = "The desk did not answer. Check that it is running and that you are connected.";
const TOAST_SECONDS = 8;
const MOMENT_MILLISECONDS = 500;
const FINGER_PIXELS = 40;

let unsaved = 0;
let undoLatest = null;
let toastTimer = null;
let lastTap = sessionStorage.lastTap ? { ...JSON.parse(sessionStorage.lastTap), time: Date.now() } : null;
let movedAt = -Infinity;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick, className = "") {
  return element("button", { type: "button", textContent: text, onclick, className });
}

export function showProgress(form, isBusy) {
  form.querySelector("progress").hidden = !isBusy;
  form.querySelector("progress").removeAttribute("value");
  for (const control of form.querySelectorAll("button")) control.disabled = isBusy;
}

// crypto.randomUUID needs TLS, which a desk on a local network may not have.
export function randomId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

// The answer's JSON, with its HTTP status as `status`. A failure has an `error`, and never throws.
export async function post(address, content) {
  try {
    const signal = AbortSignal.timeout(1000 * TIMEOUT_SECONDS);
    const response = await fetch(address, { method: "POST", body: JSON.stringify(content), signal });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { error: UNREACHABLE, status: 0 };
  }
}

// A piece of a page, or null if it cannot be had just now.
export async function load(address) {
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(1000 * TIMEOUT_SECONDS) });
    return response.ok ? await response.text() : null;
  } catch {
    return null;
  }
}

// A second tap does nothing, even if the first has put another button, or another page, under the finger.
// Every button and link of every page passes through here.
function dropSecondTap(event) {
  const control = event.target.closest("button, a");
  if (!control || control.download) return;
  const tap = { x: event.clientX, y: event.clientY, isByKey: !event.detail, time: Date.now() };
  const isRecent = lastTap && tap.time - lastTap.time < MOMENT_MILLISECONDS;
  const isSecond = isRecent && (control === lastTap.control || isAtSamePlace(tap, lastTap));
  const hasJustMoved = !tap.isByKey && tap.time - movedAt < MOMENT_MILLISECONDS;
  if (control.matches("button, .button") && (isSecond || hasJustMoved || control.closest("[aria-busy=true]"))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else {
    lastTap = { ...tap, control };
    sessionStorage.lastTap = JSON.stringify(tap);
  }
}

function isAtSamePlace(tap, other) {
  return !tap.isByKey && !other.isByKey && Math.hypot(tap.x - other.x, tap.y - other.y) < FINGER_PIXELS;
}

// Call this when the page has moved by itself: a finger on its way was aimed at something else.
export function ignoreTapsForAMoment() {
  movedAt = Date.now();
}

// Run one action at a time in a part of the page. Meanwhile its buttons are dim and dead, and typing goes on.
export async function whileBusy(area, action) {
  if (area.ariaBusy === "true") return;
  area.ariaBusy = "true";
  try {
    await action();
  } finally {
    area.ariaBusy = "false";
    if (lastTap) lastTap.time = Date.now(); // an impatient tap must not land on what came next
  }
}

// Store a change, and return the answer. It is false if the person keeps someone else's change instead, and
// null if they give up. A retry is the same request, so a change whose answer was lost is not stored twice.
export async function save(address, change) {
  const request = { ...change, request: randomId() };
  unsaved += 1;
  try {
    for (;;) {
      const answer = await sayingSo(post(address, request));
      if (answer.status === 200) return answer;
      if (answer.status === 409) {
        if (!(await ask(element("div", { innerHTML: answer.html }), "Save mine anyway", "Keep theirs"))) return false;
        request.seen = answer.seen;
      } else if (answer.status === 400) {
        await ask(failure("Not saved.", answer.error), null, "Close");
        return null;
      } else if (!(await ask(failure("Not saved.", answer.error), "Try again", "Give up"))) {
        return null;
      }
    }
  } finally {
    unsaved -= 1;
  }
}

// The style sheet shows this only once the save has taken a moment.
async function sayingSo(saving) {
  const notice = element("p", {}, "Saving…");
  document.querySelector("#saving").append(notice);
  const answer = await saving;
  notice.remove();
  return answer;
}

export function failure(title, reason = UNREACHABLE) {
  return element("p", {}, element("b", { textContent: `${title} ` }), reason);
}

// Show a problem or a question until the person answers. The result says whether they chose to go on.
export function ask(content, yes, no) {
  const focused = document.activeElement;
  document.querySelector("#toast").replaceChildren();
  return new Promise((resolve) => {
    const box = element("div", { className: "failure", tabIndex: -1 }, content);
    const answer = (goesOn) => () => {
      box.remove();
      focused?.focus();
      resolve(goesOn);
    };
    const buttons = [button(no, answer(false))];
    if (yes) buttons.unshift(button(yes, answer(true), "primary"));
    box.append(element("p", { className: "actions" }, ...buttons));
    box.onkeydown = ({ key }) => key === "Escape" && answer(false)();
    document.querySelector("#failures").append(box);
    box.focus(); // and not a button, which a quick second Enter would press unread
  });
}

// Say something for a few seconds, in the bar along the top, where it covers nothing.
export function toast(...content) {
  const place = document.querySelector("#toast");
  place.replaceChildren(element("p", {}, ...content));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => place.replaceChildren(), 1000 * TOAST_SECONDS);
}

// Say what was saved, and offer to take all those changes back. If that happens, `afterwards` gets the
// undo's id.
export function offerUndo(text, changes, afterwards) {
  const undo = async () => {
    undoLatest = null;
    document.querySelector("#toast").replaceChildren();
    const undone = await save("/changes", { kind: "undo", changes, seen: Math.max(...changes) });
    if (!undone) return;
    toast("Undone.");
    await afterwards(undone.change);
  };
  undoLatest = undo;
  toast(element("span", {}, text), button("Undo", undo, "quiet"));
}

// Run a function when a key is pressed outside a text box, or Escape anywhere. The keys are places on
// the keyboard, such as KeyD, where the layout has no Latin letter or digit to offer.
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.closest("textarea, select, input:not([type=checkbox]), .entry:has(form)");
    const isAsked = event.target.closest(".failure") || document.querySelector(".failure, dialog[open]");
    if ((isTyping && event.key !== "Escape") || isAsked || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const byPlace = /^[a-z]$/.test(key) ? key : event.code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
    const all = { u: () => undoLatest?.(), ...actions };
    const action = all[key] ?? all[byPlace];
    if (!action || (event.repeat && !"jk".includes(byPlace)) || action(event) === false) return;
    event.preventDefault();
  });
}

// Whether each label's box is ticked, by the label's key.
export function answersIn(form) {
  return Object.fromEntries([...form.querySelectorAll("[data-target]")].map((box) => [box.value, box.checked]));
}

function untickRivals({ target: box }) {
  if (!box.dataset.target || !box.checked) return;
  for (const other of box.form.querySelectorAll("[data-target]")) {
    if (other !== box && other.dataset.target === box.dataset.target) other.checked = false;
  }
}

// A box of the class `find` hides the labels beside it whose names lack what is typed. Ticked ones stay.
function narrowLabels({ target: box }) {
  if (!box.matches(".find")) return;
  const words = box.value.toLowerCase().split(/\s+/);
  for (const label of box.parentElement.querySelectorAll("[data-name]")) {
    const isMatch = words.every((word) => label.dataset.name.toLowerCase().includes(word));
    label.hidden = !isMatch && !label.querySelector(":checked");
  }
  for (const group of box.parentElement.querySelectorAll("details")) {
    group.hidden = !group.querySelector("[data-name]:not([hidden])");
    group.open = Boolean(box.value);
  }
}

function askForName() {
  const dialog = document.querySelector("#name-dialog");
  const who = document.querySelector("#who");
  who.onclick = () => dialog.showModal();
  dialog.querySelector("form").onsubmit = ({ target: form }) => {
    who.textContent = form.elements.person.value.trim();
    document.cookie = `reliefbench_name=${encodeURIComponent(who.textContent)}; max-age=31536000; samesite=lax`;
    document.dispatchEvent(new Event("named"));
  };
  dialog.onclose = () => who.textContent || dialog.showModal();
  dialog.onclose();
}

// The moment up to which this tab has been shown what arrived. It outlives the page, so a notice does too.
function momentSeen() {
  if (!sessionStorage.seenUpTo || document.querySelector("[data-shows-arrivals]")) {
    sessionStorage.seenUpTo = document.body.dataset.moment;
  }
  return sessionStorage.seenUpTo;
}

function showArrivals({ arrived, urgent }, since) {
  const link = document.querySelector("#arrivals");
  const words = `${arrived.toLocaleString("en")} new${urgent ? `, ${urgent.toLocaleString("en")} urgent` : ""}`;
  if (link.textContent !== words) link.textContent = words;
  Object.assign(link, { href: `/?since=${since}`, hidden: !arrived, className: urgent ? "urgent" : "" });
  document.title = document.title.replace(/^(\(\d+ urgent\) )?/, urgent ? `(${urgent} urgent) ` : "");
}

function showNotices(sentences) {
  const notices = document.querySelector("#notices");
  if ([...notices.children].map((notice) => notice.textContent).join() === sentences.join()) return;
  notices.replaceChildren(...sentences.map((sentence) => element("p", { className: "notice" }, sentence)));
  ignoreTapsForAMoment();
}

async function followStatus(since) {
  const text = await load(`/status?since=${since}`);
  const status = text && JSON.parse(text);
  const work = document.querySelector("#work");
  const words = status ? status.work : "No connection to the desk.";
  if (work.textContent !== words) work.textContent = words;
  if (status) {
    showArrivals(status, since);
    showNotices(status.notices);
    document.dispatchEvent(new CustomEvent("status", { detail: status }));
  }
  setTimeout(followStatus, 1000 * STATUS_SECONDS, since);
}

sessionStorage.removeItem("lastTap");
document.addEventListener("click", dropSecondTap, { capture: true });
document.addEventListener("change", untickRivals);
document.addEventListener("input", narrowLabels);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".find")) event.preventDefault(); // it would send the form
});
document.addEventListener("input", ({ target }) => {
  if (!target.matches(".find")) target.closest(".editor, #codebook")?.classList.add("edited");
});
window.addEventListener("beforeunload", (event) => {
  if (unsaved || document.querySelector(".edited")) event.preventDefault();
});
askForName();
followStatus(momentSeen());
