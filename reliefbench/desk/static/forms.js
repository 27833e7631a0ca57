// The pages with a form: adding messages, the codebook, and exports.

import { ask, element, failure, save } from "./desk.js";

function showProgress(form, isBusy) {
  form.querySelector("progress").hidden = !isBusy;
  form.querySelector("progress").removeAttribute("value");
  for (const control of form.querySelectorAll("button")) control.disabled = isBusy;
}

// Unlike fetch, XMLHttpRequest tells how much has been sent.
function sendFile(form) {
  const bar = form.querySelector("progress");
  const content = new FormData(form);
  if (content.has("column")) content.set("text", content.get("column"));
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/add");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.upload.onload = () => bar.removeAttribute("value");
    request.onloadend = () => resolve({ ...request.response, status: request.status });
    request.send(content);
  });
}

function offerColumns(columns) {
  const list = document.querySelector("#columns");
  const choices = columns.map(([name, example], index) =>
    element(
      "label",
      {},
      element("input", { type: "radio", name: "column", value: name, checked: index === 0 }),
      element("span", {}, element("bdi", {}, name), element("small", { dir: "auto" }, example)),
    ),
  );
  list.replaceChildren(list.firstElementChild, ...choices);
  list.hidden = !columns.length;
  list.querySelector("input")?.focus();
}

async function upload(form) {
  const result = document.querySelector("#result");
  if (form.elements.file.files[0].size > form.dataset.megabytes * 1e6) {
    result.replaceChildren(failure("Not added.", `The file is over ${form.dataset.megabytes} MB. Export a shorter period.`));
    return;
  }
  result.replaceChildren("Reading the file…");
  showProgress(form, true);
  const answer = await sendFile(form);
  showProgress(form, false);
  result.replaceChildren();
  if (answer.columns) {
    offerColumns(answer.columns);
  } else if (answer.sentences) {
    form.reset();
    offerColumns([]);
    const toInbox = element("a", { href: "/", className: "button primary" }, "Go to the inbox");
    result.append(...answer.sentences.map((sentence) => element("p", {}, sentence)), toInbox);
    toInbox.focus();
  } else if (answer.status === 400) {
    form.querySelector("details").open = true;
    result.append(element("div", { className: "notice" }, failure("Not added.", answer.error)));
  } else if (await ask(failure("Not all of it was added.", answer.error), "Try again", "Give up")) {
    await upload(form);
  }
}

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

async function download(form, format) {
  const body = JSON.stringify({ what: form.dataset.export, format, keep: new FormData(form).getAll("keep") });
  let reason;
  showProgress(form, true);
  try {
    const response = await fetch("/export", { method: "POST", body });
    if (response.ok) {
      const name = decodeURIComponent(response.headers.get("content-disposition").match(/(?:''|")([^"]+)/)[1]);
      element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
      return;
    }
    reason = (await response.json()).error;
  } catch {
    // The desk cannot be reached, which is what `failure` says with no other reason.
  } finally {
    showProgress(form, false);
  }
  if (await ask(failure("Not exported.", reason), "Try again", "Close")) await download(form, format);
}

document.querySelector("main").addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.id === "upload") upload(form);
  if (form.id === "codebook") saveCodebook(form);
  if (form.dataset.export) download(form, event.submitter.value);
});

document.querySelector("[type=file]")?.addEventListener("change", () => offerColumns([]));

document.querySelector("#codebook")?.addEventListener("click", ({ target, currentTarget: form }) => {
  if (target.dataset.action === "remove") target.closest(".code").remove();
  if (target.dataset.action === "add") {
    document.querySelector("#codes").append(document.querySelector("#new-code").content.cloneNode(true));
    document.querySelector(".code:last-of-type input").focus();
  }
  if (target.dataset.action) form.classList.add("edited");
});
