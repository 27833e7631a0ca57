// Labelling one suggested message after another.

import { answersIn, load, offerUndo, onKeys, post, randomId, save } from "./desk.js";

const form = document.querySelector("#question");
const text = document.querySelector("#text");
const waiting = document.querySelector("#waiting");
const boxes = [...form.querySelectorAll("[data-target]")];
const page = (sessionStorage.labeller ??= randomId()); // a reload keeps its message
let current = null;
let isBusy = false;

function show(suggestion) {
  current = suggestion;
  form.reset();
  form.elements.save.disabled = true;
  form.hidden = !suggestion;
  waiting.hidden = Boolean(suggestion);
  if (!suggestion) return;
  text.textContent = suggestion.text;
  if (!document.querySelector("dialog[open]")) text.focus();
}

// Ask for a message. Naming the one on the page keeps it from others, even across a restart of the desk.
async function askForMessage() {
  const held = current;
  const answer = await post("/label", { page, message: held?.message, picked_as: held?.picked_as });
  if (held || current) return; // what a person is reading never changes by itself
  show(answer.message ? answer : null);
  waiting.textContent =
    answer.error ?? (answer.busy ? "Choosing a message…" : "There is nothing for you to label just now.");
}

async function answer(change, doneText) {
  if (isBusy || !current) return;
  isBusy = true;
  const answered = current;
  const { message, picked_as, seen } = answered;
  const saved = await save("/changes", { ...change, messages: [message], picked_as, seen });
  if (saved) offerUndo(doneText, [saved.change], (undo) => show({ ...answered, seen: undo }));
  current = null;
  await askForMessage();
  isBusy = false;
}

function saveLabels() {
  const names = boxes.filter((box) => box.checked).map((box) => box.closest("label").querySelector("bdi").textContent);
  answer({ kind: "labels", answers: answersIn(form) }, `Saved: ${names.join(", ") || "none of these"}.`);
}

form.onchange = () => (form.elements.save.disabled = !boxes.some((box) => box.checked));
form.onsubmit = (event) => {
  event.preventDefault();
  saveLabels();
};
form.elements.none.onclick = () => {
  form.reset();
  saveLabels();
};
form.elements.skip.onclick = () => answer({ kind: "skip" }, "Skipped.");

onKeys({
  ...Object.fromEntries(boxes.slice(0, 9).map((box, index) => [index + 1, () => box.click()])),
  0: () => form.elements.none.click(),
  s: () => form.elements.skip.click(),
  enter: ({ target }) => !target.matches("a, button") && form.elements.save.click(),
});

document.addEventListener("named", askForMessage);
document.addEventListener("status", async () => {
  if (!isBusy && !document.querySelector("dialog[open]")) await askForMessage();
  const findings = await load("/findings");
  if (findings) document.querySelector("#findings").innerHTML = findings;
});
