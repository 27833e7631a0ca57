// Editing the codebook.

import { save, whileBusy } from "./desk.js";

const form = document.querySelector("#codebook");
const loaded = Number(document.body.dataset.seen);

// Only what the person has changed is sent, so that it can be merged with other people's edits.
function editedLabel(card) {
  const label = { key: card.dataset.key };
  for (const box of card.querySelectorAll("[name]")) {
    if (box.type === "checkbox") {
      if (box.checked !== box.defaultChecked) label[box.name] = box.checked;
    } else if (box.value !== box.defaultValue) {
      label[box.name] = box.value;
    }
  }
  return label;
}

async function saveAndGo(edit, address) {
  form.inert = true; // what was typed meanwhile would be left behind
  let saved = await save("/codebook", edit);
  if (saved === false) saved = await save("/codebook", { ...edit, keep_theirs: true });
  form.inert = false;
  if (!saved) return;
  if (edit.labels) form.classList.remove("edited");
  location.assign(address);
}

form.onsubmit = (event) => {
  event.preventDefault();
  const labels = [...form.querySelectorAll(".code:not(.removed)")].map(editedLabel);
  whileBusy(form, () => saveAndGo({ labels, loaded, seen: loaded }, "/"));
};

form.onclick = ({ target }) => {
  const { action } = target.dataset;
  const card = target.closest(".code");
  if (action === "add") {
    document.querySelector("#codes").append(document.querySelector("#new-code").content.cloneNode(true));
    document.querySelector(".code:last-of-type input").focus();
  } else if (action === "remove" || action === "restore") {
    card.querySelector(".gone bdi").textContent = card.elements.name.value || "The new label";
    card.classList.toggle("removed");
    for (const box of card.querySelectorAll("[name]")) box.disabled = action === "remove"; // or it could block Save
    card.querySelector(action === "remove" ? "[data-action=restore]" : "[data-action=remove]").focus();
  }
  if (action) form.classList.add("edited");
};

document.querySelector("#edits")?.addEventListener("click", ({ target, currentTarget: edits }) => {
  const undo = Number(target.dataset.undo);
  if (undo) whileBusy(edits, () => saveAndGo({ undo, seen: undo }, "/codebook"));
});
