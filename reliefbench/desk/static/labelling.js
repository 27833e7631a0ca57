// Labelling one suggested message after another.

import { answersIn, ignoreTapsForAMoment, load, offerUndo, onKeys, post, randomId, save, toast, whileBusy } from "./desk.js";

const area = document.querySelector(".labelling");
const form = document.querySelector("#question");
const text = document.querySelector("#text");
const waiting = document.querySelector("#waiting");
const page = (sessionStorage.labeller ??= randomId()); // a reload keeps its message
const shownPieces = {};
let current = null;
let polling = Promise.resolve();

const boxes = () => [...form.querySelectorAll("[data-target]")];
const isBusy = () => area.ariaBusy === "true";

function allowSaving() {
  form.elements.save.disabled = !boxes().some((box) => box.checked);
}

function show(suggestion) {
  current = suggestion;
  form.reset();
  form.querySelector(".find")?.dispatchEvent(new Event("input", { bubbles: true }));
  allowSaving();
  form.hidden = !suggestion;
  waiting.hidden = Boolean(suggestion);
  text.textContent = suggestion?.text ?? "";
  text.dir = suggestion?.direction ?? "auto";
  if (suggestion && !document.querySelector("dialog[open]")) text.focus();
}

// Ask for a message. Naming one keeps it from others, even across a restart, unless one of them has it.
async function askForMessage(wanted) {
  const answer = await post("/label", { page, message: wanted?.message, picked_as: wanted?.picked_as });
  if (answer.error && current) return;
  if (answer.codebook && answer.codebook !== Number(form.dataset.codebook)) await renewChoices(answer.codebook);
  if (wanted && !answer.error && answer.message !== wanted.message) {
    toast("Someone else has that message now, or it is gone.");
    ignoreTapsForAMoment();
  }
  if (!current || answer.message !== current.message) show(answer.message ? answer : null);
  waiting.textContent =
    answer.error ?? (answer.busy ? "Choosing a message…" : "There is nothing for you to label just now.");
}

async function renewChoices(codebook) {
  const html = await load("/label/choices");
  if (!html) return;
  const ticked = answersIn(form);
  form.querySelector(".choices").outerHTML = html;
  form.dataset.codebook = codebook;
  for (const box of boxes()) box.checked = Boolean(ticked[box.value]);
  allowSaving();
  toast("Someone has changed the codebook. These are its labels now.");
  ignoreTapsForAMoment();
}

// A piece is replaced only if it has changed, or a button would vanish under the finger.
async function renew(name) {
  const html = await load(`/${name}`);
  if (!html || html === shownPieces[name]) return;
  shownPieces[name] = html;
  document.querySelector(`#${name}`).innerHTML = html;
}

// The desk must hear of one message at a time from this page, so an action waits for the poll before it.
function act(action) {
  return whileBusy(area, async () => {
    await polling;
    await action();
    await renew("answers");
  });
}

async function goOnWith(wanted) {
  current = null;
  await askForMessage(wanted);
}

function answer(change, doneText) {
  const answered = current;
  if (!answered) return;
  act(async () => {
    const { message, picked_as, seen } = answered;
    const saved = await save("/changes", { ...change, messages: [message], picked_as, seen });
    if (saved === null) return; // the message stays, with its ticks
    if (saved) offerUndo(doneText, saved.changes, () => act(() => goOnWith(answered)));
    await goOnWith(null);
  });
}

function saveLabels(ticked) {
  const answers = Object.fromEntries(boxes().map((box) => [box.value, ticked.includes(box)]));
  const names = ticked.map((box) => box.closest("label").querySelector("bdi").textContent);
  answer({ kind: "labels", answers }, `Saved: ${names.join(", ") || "none of these"}.`);
}

function undo({ change, message, pickedAs }) {
  act(async () => {
    if (!(await save("/changes", { kind: "undo", changes: [Number(change)], seen: Number(change) }))) return;
    toast("Undone.");
    await goOnWith({ message: Number(message), picked_as: pickedAs });
  });
}

function poll() {
  if (!isBusy() && !document.querySelector("dialog[open]")) polling = polling.then(() => askForMessage(current));
  if (!isBusy()) renew("answers");
  renew("findings");
}

form.onchange = allowSaving;
form.onsubmit = (event) => {
  event.preventDefault();
  saveLabels(boxes().filter((box) => box.checked));
};
form.elements.none.onclick = () => saveLabels([]);
form.elements.skip.onclick = () => answer({ kind: "skip" }, "Skipped.");
// A tick during a save would seem to count, and then vanish with its message.
form.onclick = (event) => {
  if (isBusy() && event.target.dataset.target !== undefined) event.preventDefault();
};
document.querySelector("#answers").onclick = ({ target }) => {
  if (target.dataset.change) undo(target.dataset);
};

onKeys({
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => [number, () => boxes()[number - 1]?.click()])),
  0: () => form.elements.none.click(),
  s: () => form.elements.skip.click(),
  u: () => document.querySelector("#answers button")?.click(),
  enter: ({ target }) => !target.matches("a, button") && form.elements.save.click(),
});

document.addEventListener("named", () => (polling = polling.then(() => askForMessage(current))));
document.addEventListener("status", poll);
