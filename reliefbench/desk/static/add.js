// Looking at a file of messages, adding it, and taking it back.

import { ask, element, failure, ignoreTapsForAMoment, load, save, toast, whileBusy } from "./desk.js";

const form = document.querySelector("#upload");
const { file, encoding } = form.elements;
const result = form.querySelector("#result");
const preview = form.querySelector("#preview");
const bar = form.querySelector("progress");
let sending = null;

// Unlike fetch, XMLHttpRequest tells how much has been sent. The result is null if a newer request replaced it.
function send(address) {
  const request = new XMLHttpRequest();
  sending = request;
  request.open("POST", address);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.upload.onload = () => bar.removeAttribute("value");
  request.send(new FormData(form));
  result.replaceChildren("Reading the file…");
  bar.hidden = false;
  preview.inert = true;
  return new Promise((resolve) => {
    request.onloadend = () => {
      if (request !== sending) return resolve(null);
      result.replaceChildren();
      bar.hidden = true;
      preview.inert = false;
      ignoreTapsForAMoment();
      resolve({ ...request.response, status: request.status });
    };
  });
}

function refuse(reason) {
  result.replaceChildren(element("div", { className: "notice" }, failure("Nothing was added.", reason)));
}

// A choice belongs to one file, so none is kept for the next.
function forgetChoices() {
  sending = null;
  bar.hidden = true;
  encoding.value = "";
  form.querySelector("#encoding").hidden = true;
  preview.replaceChildren();
  result.replaceChildren();
}

async function showPreview(focused) {
  const answer = await send("/add/preview");
  if (!answer) return;
  if (answer.status === 200) {
    preview.innerHTML = answer.html;
    preview.querySelector(`[name="${focused}"]`)?.focus();
    return;
  }
  refuse(answer.error);
  preview.querySelector("button")?.remove(); // what is shown is no longer what would be added
  if (answer.setting === "encoding") form.querySelector("#encoding").hidden = false;
  const isRefused = [400, 413, 422].includes(answer.status);
  if (!isRefused && (await ask(failure("Not read.", answer.error), "Try again", "Give up"))) await showPreview();
}

async function add() {
  file.inert = true;
  const answer = await send("/add");
  file.inert = false;
  if (answer.status !== 200) {
    if (await ask(failure("It may not have been added.", answer.error), "Try again", "Give up")) await add();
    return;
  }
  form.reset();
  forgetChoices();
  const toInbox = element("a", { href: "/", className: "button primary" }, "Go to the inbox");
  result.append(...answer.sentences.map((sentence) => element("p", {}, sentence)), toInbox);
  toInbox.focus();
  await showSources();
}

async function showSources() {
  const page = await load("/add");
  if (!page) return;
  const fresh = new DOMParser().parseFromString(page, "text/html").querySelector("#sources");
  document.querySelector("#sources").replaceChildren(...fresh.children);
}

form.addEventListener("change", ({ target }) => {
  if (target === file) forgetChoices();
  if (!file.files.length) return;
  if (file.files[0].size > form.dataset.megabytes * 1e6) {
    refuse(`The file is over ${form.dataset.megabytes} MB. Export a shorter period.`);
    return;
  }
  // Another encoding or first row gives the columns other names, and another column of messages frees one.
  if (target === encoding) preview.replaceChildren();
  const outdated = { has_header: "select", text: ".roles select, [type=hidden]" }[target.name.split(".")[1]];
  for (const box of outdated ? target.closest("fieldset").querySelectorAll(outdated) : []) box.disabled = box !== target;
  showPreview(target.name);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  whileBusy(form, add);
});

document.querySelector("#sources").addEventListener("submit", (event) => {
  event.preventDefault();
  whileBusy(event.currentTarget, async () => {
    const answer = await save(event.target.dataset.address, Object.fromEntries(new FormData(event.target)));
    if (!answer) return;
    toast(element("span", {}, answer.sentences[0]));
    await showSources();
    if (preview.children.length) await showPreview();
  });
});
