// Adding a file of messages.

import { ask, element, failure, showProgress } from "./desk.js";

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

document.querySelector("#upload").addEventListener("submit", (event) => {
  event.preventDefault();
  upload(event.target);
});

document.querySelector("[type=file]").addEventListener("change", () => offerColumns([]));
