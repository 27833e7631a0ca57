// Editing the codebook.

import { save } from "./desk.js";

async function saveCodebook(form) {
  const labels = [...form.querySelectorAll(".code")].map((code) => ({
    key: code.dataset.key,
    ...Object.fromEntries([...code.querySelectorAll("[name]")].map((box) => [box.name, box.value])),
  }));
  if (await save("/codebook", { labels, seen: Number(document.body.dataset.seen) })) {
    form.classList.remove("edited");
    location.assign("/");
  }
}

document.querySelector("#codebook").addEventListener("submit", (event) => {
  event.preventDefault();
  saveCodebook(event.target);
});

document.querySelector("#codebook").addEventListener("click", ({ target, currentTarget: form }) => {
  if (target.dataset.action === "remove") target.closest(".code").remove();
  if (target.dataset.action === "add") {
    document.querySelector("#codes").append(document.querySelector("#new-code").content.cloneNode(true));
    document.querySelector(".code:last-of-type input").focus();
  }
  if (target.dataset.action) form.classList.add("edited");
});
