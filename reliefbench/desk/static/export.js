// Downloading exports.

import { ask, element, failure, showProgress } from "./desk.js";

async function download(form, format) {
  const body = JSON.stringify({ what: form.dataset.export, format, keep: new FormData(form).getAll("keep") });
  let reason;
  showProgress(form, true);
  try {
    const response = await fetch("/export", { method: "POST", body });
    if (response.ok) {
      const name = decodeURIComponent(response.headers.get("content-disposition").match(/(?:''|")([^"]+)/)[1]);
      element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
      const note = response.headers.get("x-note");
      form.querySelector("[role=status]")?.remove();
      if (note) form.append(element("p", { className: "notice", role: "status" }, note));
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
  event.preventDefault();
  download(event.target, event.submitter.value);
});
