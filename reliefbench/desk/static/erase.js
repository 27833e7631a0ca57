// Erasing a message, or all of a sender's.

import { element, save, whileBusy } from "./desk.js";

const page = document.querySelector("#erase");

page.addEventListener("click", ({ target }) => {
  if (!target.dataset.count) return;
  const asked = { message: Number(page.dataset.message), sender: "sender" in target.dataset, count: Number(target.dataset.count) };
  whileBusy(page, async () => {
    const answer = await save("/erase", asked);
    if (!answer) return;
    const [result, ...cautions] = answer.sentences;
    const notices = cautions.map((caution) => element("p", { className: "notice" }, caution));
    page.replaceChildren(element("h1", {}, result), ...notices, page.lastElementChild);
  });
});
