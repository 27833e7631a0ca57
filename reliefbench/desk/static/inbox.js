// The inbox. An entry follows what others do to it, but the rows keep their order until the person asks.

import {
  answersIn, ask, element, failure, ignoreTapsForAMoment, load, offerUndo, onKeys, save, toast, whileBusy,
} from "./desk.js";

const IDLE_SECONDS = 4;
const TOP_PIXELS = 100;
const TOASTS = {
  labels: "Saved.",
  note: "Saved.",
  done: "Marked as done.",
  reopen: "Reopened.",
  take: "It is yours.",
  "hand over": "Handed over.",
  "put back": "Put back.",
};

const loaded = document.body.dataset;
const query = new URLSearchParams(location.search);
let followed = { seen: Number(loaded.seen), messages: Number(loaded.messages), sorting: Number(loaded.sorting) };
let touchedAt = -Infinity;

// What is typed and ticked in an entry, and not saved yet.
function draftOf(entry) {
  const form = entry.querySelector("form");
  const boxes = [...entry.querySelectorAll("[data-target]")];
  const ticks = boxes.filter((box) => box.checked !== box.defaultChecked);
  const note = form?.elements.note.value ?? "";
  const to = form?.elements.to?.value ?? "";
  return { ticks, note, to, isEmpty: !ticks.length && !note.trim() && !to.trim() };
}

// Show an entry as it is now, and say whether that worked. A draft is never lost: it keeps the entry open.
async function reload(entry, isOpened = false, stillApplies = () => true) {
  const html = await load(`/entry?id=${entry.dataset.id}${isOpened ? "&opened" : ""}`);
  if (!html || !stillApplies()) return false;
  const draft = draftOf(entry);
  if (!isOpened && !draft.isEmpty) return reload(entry, true);

  const focused = entry.contains(document.activeElement) && document.activeElement;
  const fresh = element("div", { innerHTML: html }).firstElementChild;
  fresh.querySelector(".text")?.replaceWith(entry.querySelector(".text")); // its marks come from its whole row
  entry.replaceChildren(...fresh.children);
  entry.className = fresh.className;
  entry.dataset.seen = fresh.dataset.seen;
  const form = entry.querySelector("form");
  if (form) restore(form, draft);
  if (focused) (form?.elements[focused.name] ?? entry).focus({ preventScroll: true });
  return true;
}

function restore(form, draft) {
  form.elements.note.value = draft.note;
  if (form.elements.to) form.elements.to.value = draft.to;
  for (const tick of draft.ticks) {
    const box = form.querySelector(`[value="${CSS.escape(tick.value)}"][data-target]`);
    if (box && box.checked !== tick.checked) box.click();
  }
  form.classList.toggle("edited", !draft.isEmpty);
}

// Labels hold for copies too, so a change to one entry may change the others of its row.
function reloadRow(entry) {
  const others = [...entry.closest(".row").querySelectorAll(".entry:not(:has(form))")];
  return Promise.all([...new Set([entry, ...others])].map((each) => reload(each)));
}

// Store an action together with the entry's draft, all or nothing.
async function act(entry, kind) {
  const form = entry.querySelector("form");
  const draft = draftOf(entry);
  const answers = draft.ticks.length || kind === "labels" ? answersIn(form) : {};
  const content = { kind, answers, note: draft.note, to: draft.to };
  const saved = await save("/changes", { ...content, messages: [Number(entry.dataset.id)], seen: Number(entry.dataset.seen) });
  if (saved === null) return;
  if (saved === false) {
    // Their labels and their owner stay. The note overwrites nothing, so it waits in its box.
    for (const box of draft.ticks) box.checked = box.defaultChecked;
    if (form?.elements.to) form.elements.to.value = "";
  } else {
    if (form) forgetSaved(form, content);
    const isOnlySaved = kind === "labels" || kind === "note";
    if (saved.change) offerUndo(TOASTS[kind], isOnlySaved ? saved.changes : [saved.change], () => reloadRow(entry));
  }
  await reloadRow(entry);
}

// Only what was typed or ticked while the save was on its way is still a draft.
function forgetSaved(form, { kind, answers, note }) {
  const box = form.elements.note;
  if (box.value.startsWith(note)) box.value = box.value.slice(note.length).trimStart();
  if (kind === "hand over") form.elements.to.value = "";
  for (const tick of form.querySelectorAll("[data-target]")) {
    const isTicked = tick.checked;
    tick.defaultChecked = answers[tick.value] ?? tick.defaultChecked;
    tick.checked = isTicked;
  }
}

function submit(entry, buttonName) {
  const draft = draftOf(entry);
  if (buttonName === "hand over" || draft.to.trim()) return act(entry, "hand over");
  if (buttonName === "confirm" || draft.ticks.length) return act(entry, "labels");
  return draft.note.trim() ? act(entry, "note") : actions.cancel(entry);
}

const actions = {
  done: (entry) => act(entry, "done"),
  reopen: (entry) => act(entry, "reopen"),
  take: (entry) => act(entry, "take"),
  "put back": (entry) => act(entry, "put back"),
  async open(entry) {
    while (!(await reload(entry, true))) {
      if (!(await ask(failure("The message could not be opened."), "Try again", "Close"))) return;
    }
  },
  async close(entry) {
    const question = failure("Not saved.", "Close the message without saving what you have changed?");
    if (draftOf(entry).isEmpty || (await ask(question, "Close without saving", "Go back"))) await actions.cancel(entry);
  },
  async cancel(entry) {
    entry.querySelector("form")?.remove();
    entry.focus({ preventScroll: true });
    await reload(entry);
    entry.scrollIntoView({ block: "nearest" });
  },
  async undo(entry, control) {
    await save("/changes", { kind: "undo", changes: [Number(control.dataset.change)], seen: Number(entry.dataset.seen) });
    await reload(entry, true);
  },
  async "all done"(_, control) {
    const row = control.closest(".row");
    const entries = [...row.querySelectorAll(".entry:not(.done)")];
    if (!entries.every((entry) => draftOf(entry).isEmpty)) return toast("Save or cancel the open message first.");
    const copies = row.dataset.copies.split(",").filter(Boolean);
    const messages = [...entries.map((entry) => entry.dataset.id), ...copies].map(Number);
    if (!messages.length) return;
    // The further copies are not on the page, so they were last seen when it was loaded.
    const seen = Math.min(...[...entries, ...(copies.length ? [document.body] : [])].map((each) => Number(each.dataset.seen)));
    const saved = await save("/changes", { kind: "done", messages, seen });
    const show = (isDone) => {
      control.disabled = isDone;
      return reloadRow(row.querySelector(".entry"));
    };
    if (saved?.change) offerUndo(`${messages.length} marked as done.`, saved.changes, () => show(false));
    await show(Boolean(saved));
  },
};

async function inTurn(control, action) {
  await whileBusy(control.closest(".row"), action);
  await follow();
}

// Bring the counts up to date, and the entries that someone has changed. An open one is left to its reader,
// who is shown the change if they would overwrite it.
async function follow(status = followed) {
  const text = await load(`/news?${query}&seen=${followed.seen}`);
  if (!text) return;
  const { counts, changed, seen } = JSON.parse(text);
  for (const count of document.querySelectorAll("[data-count]")) {
    count.textContent = counts[count.dataset.count]?.toLocaleString("en") ?? "";
  }
  const isAtRest = (entry) => !entry.querySelector("form") && !entry.closest("[aria-busy=true]");
  const stale = [...document.querySelectorAll(".entry")].filter(
    (entry) => changed[entry.dataset.id] > Number(entry.dataset.seen) && isAtRest(entry),
  );
  const height = document.body.offsetHeight;
  const reloaded = await Promise.all(stale.map((entry) => reload(entry, false, () => isAtRest(entry))));
  if (document.body.offsetHeight !== height) ignoreTapsForAMoment();
  if (reloaded.every(Boolean)) followed = { ...status, seen };
}

// A list that was made before the sorting was complete renews itself, unless someone is at work in it.
function renewOrOffer(status) {
  if (status.sorting === Number(loaded.sorting) && status.messages === Number(loaded.messages)) return;
  const isIncomplete = document.querySelector("#incomplete, .welcome") && !query.has("after");
  const isIdle = performance.now() - touchedAt > 1000 * IDLE_SECONDS && scrollY < TOP_PIXELS;
  const isInUse = document.querySelector(".editor, [aria-busy=true], .failure, #toast p, dialog[open], input:focus");
  if (isIncomplete && isIdle && !isInUse) {
    sessionStorage.hasRenewed = "yes";
    location.reload();
  }

  if (!document.querySelector("#rows")) return;
  const top = new URLSearchParams(query);
  top.delete("after");
  Object.assign(document.querySelector("#new-order"), { href: `/?${top}`, hidden: false });
}

function focusedEntry() {
  return document.activeElement.closest(".entry");
}

function move(step) {
  const entries = [...document.querySelectorAll(".entry")];
  entries[Math.max(entries.indexOf(focusedEntry()) + step, 0)]?.focus();
}

function press(action) {
  focusedEntry()?.querySelector(`.buttons [data-action=${action}]`)?.click();
}

// The box is there before the desk has answered, so that what is typed next is a note, and not commands.
function openForANote() {
  const entry = focusedEntry();
  if (!entry || entry.closest("[aria-busy=true]")) return;
  const box = element("textarea", { name: "note" });
  entry.append(element("form", { className: "editor" }, box));
  box.focus();
  inTurn(entry, () => actions.open(entry));
}

function closeOpened() {
  const entry = document.activeElement.closest(".entry:has(form)") ?? document.querySelector(".entry:has(form)");
  if (entry) inTurn(entry, () => actions.close(entry));
  else document.activeElement.closest("input")?.blur();
}

onKeys({
  j: () => move(1),
  k: () => move(-1),
  o: openForANote,
  escape: closeOpened,
  t: () => press("take"),
  d: () => press("done"),
  "/": () => document.querySelector("[name=search]")?.focus(),
});

document.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-action]");
  if (control) inTurn(control, () => actions[control.dataset.action](control.closest(".entry"), control));
});

document.addEventListener("submit", (event) => {
  const entry = event.target.closest(".entry");
  if (!entry) return;
  event.preventDefault();
  inTurn(entry, () => submit(entry, event.submitter?.name));
});

document.addEventListener("status", ({ detail: status }) => {
  if (["seen", "messages", "sorting"].some((name) => status[name] !== followed[name])) follow(status);
  renewOrOffer(status);
});

document.addEventListener("named", () => {
  for (const entry of document.querySelectorAll(".entry:has(.owner)")) reload(entry, entry.matches(":has(form)"));
  follow();
});
document.querySelector("#show-labels")?.addEventListener("click", ({ currentTarget: toggle }) => {
  toggle.ariaExpanded = String(toggle.ariaExpanded !== "true");
});
for (const name of ["pointerdown", "keydown", "wheel"]) {
  document.querySelector("main").addEventListener(name, () => (touchedAt = performance.now()));
}
if (sessionStorage.hasRenewed) ignoreTapsForAMoment();
sessionStorage.removeItem("hasRenewed");
document.querySelector(".labels [aria-current]")?.scrollIntoView({ block: "nearest" });
