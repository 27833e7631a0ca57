// The inbox. Rows never move under a person's hands: a new order waits until they ask for it.

import { answersIn, ask, element, failure, load, offerUndo, onKeys, save } from "./desk.js";

const loaded = document.body.dataset;
const ownChanges = new Set();
let isInUse = false;

function idsOf(entries) {
  return entries.flatMap((entry) => entry.dataset.ids.split(",").map(Number));
}

async function change(entries, content) {
  const seen = Math.min(...entries.map((entry) => Number(entry.dataset.seen)));
  const answer = await save("/changes", { ...content, messages: idsOf(entries), seen });
  if (answer) ownChanges.add(answer.change);
  return answer?.change;
}

// Show an entry as it is now. Its text stays, since the marks in it come from its whole row.
async function reload(entry, isEditing = false) {
  const html = await load(`/entry?ids=${entry.dataset.ids}${isEditing ? "&editing" : ""}`);
  if (!html) {
    if (await ask(failure("The message could not be loaded."), "Try again", "Close")) await reload(entry, isEditing);
    return;
  }
  const fresh = element("div", { innerHTML: html }).firstElementChild;
  const hadFocus = entry.contains(document.activeElement);
  const draft = isEditing && entry.querySelector("[name=note]")?.value;
  fresh.querySelector(".text").replaceWith(entry.querySelector(".text"));
  entry.replaceChildren(...fresh.children);
  entry.className = fresh.className;
  entry.dataset.seen = fresh.dataset.seen;
  if (draft) entry.querySelector("[name=note]").value = draft;
  if (hadFocus) entry.focus({ preventScroll: true });
}

// Store what is typed and ticked in an entry's form. The result has the changes, or is null on a failure.
async function saveForm(entry, confirmsLabels = false) {
  const form = entry.querySelector("form");
  const changes = [];
  if (!form) return changes;
  const note = form.elements.note.value.trim();
  if (note) {
    changes.push(await change([entry], { kind: "note", note }));
    if (!changes.at(-1)) return null;
    form.elements.note.value = "";
  }
  const boxes = [...form.querySelectorAll("[data-target]")];
  if (confirmsLabels || boxes.some((box) => box.checked !== box.defaultChecked)) {
    changes.push(await change([entry], { kind: "labels", answers: answersIn(form) }));
    if (!changes.at(-1)) {
      await reload(entry, true);
      return null;
    }
  }
  return changes;
}

async function submit(entry, confirmsLabels) {
  const changes = await saveForm(entry, confirmsLabels);
  if (!changes) return;
  if (changes.length) offerUndo("Saved.", changes, () => reload(entry));
  await reload(entry);
}

async function setStatus(entries, kind) {
  for (const entry of entries) {
    if (!(await saveForm(entry))) return;
  }
  const saved = await change(entries, { kind });
  const reloadAll = () => Promise.all(entries.map((entry) => reload(entry)));
  if (saved) offerUndo(kind === "done" ? "Marked as done." : "Reopened.", [saved], reloadAll);
  await reloadAll();
}

const actions = {
  done: (entry) => setStatus([entry], "done"),
  reopen: (entry) => setStatus([entry], "reopen"),
  edit: (entry) => (entry.querySelector("form") ? submit(entry, false) : reload(entry, true)),
  async undo(entry, control) {
    await change([entry], { kind: "undo", changes: [Number(control.dataset.change)] });
    await reload(entry, true);
  },
  async "all-done"(_, control) {
    const entries = [...control.closest(".row").querySelectorAll(".entry:not(.done)")];
    if (entries.length) await setStatus(entries, "done");
  },
};

// One action at a time on a row, so that a double tap is one tap.
async function inTurn(control, action) {
  const row = control.closest(".row");
  if (row.ariaBusy === "true") return;
  row.ariaBusy = "true";
  try {
    await action();
  } finally {
    row.ariaBusy = "false";
  }
}

document.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-action]");
  if (control) inTurn(control, () => actions[control.dataset.action](control.closest(".entry"), control));
});

document.addEventListener("submit", (event) => {
  const entry = event.target.closest(".entry");
  if (!entry) return;
  event.preventDefault();
  inTurn(entry, () => submit(entry, event.submitter?.name === "confirm"));
});

function move(step) {
  const entries = [...document.querySelectorAll(".entry")];
  const position = entries.indexOf(document.activeElement.closest(".entry"));
  entries[Math.max(position + step, 0)]?.focus();
}

function press(action) {
  document.activeElement.closest(".entry")?.querySelector(`[data-action=${action}]`)?.click();
}

onKeys({
  j: () => move(1),
  k: () => move(-1),
  o: () => press("edit"),
  d: () => press("done"),
  "/": () => document.querySelector("[type=search]")?.focus(),
});

for (const name of ["pointerdown", "keydown", "wheel"]) {
  document.querySelector("main").addEventListener(name, () => (isInUse = true));
}

document.addEventListener("status", ({ detail: status }) => {
  const newMessages = status.messages - Number(loaded.messages);
  const hasNewOrder = status.sorting !== Number(loaded.sorting);
  const othersHaveWorked = status.seen - Number(loaded.seen) > ownChanges.size;
  if (!newMessages && !hasNewOrder && !othersHaveWorked) return;
  const isWaiting = !document.querySelector(".entry") || document.querySelector(".unsorted");
  if (isWaiting && !isInUse && !document.querySelector("dialog[open]")) location.reload();

  const refresh = document.querySelector("#refresh");
  if (!refresh) return;
  refresh.hidden = false;
  refresh.textContent = newMessages ? `Show ${newMessages.toLocaleString("en")} new` : "Show the latest";
});
