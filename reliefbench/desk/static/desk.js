// What every page shares: the person's name, the work in the background, and saving.

const STATUS_SECONDS = 2;
const TIMEOUT_SECONDS = 30;
const UNREACHABLE = "The desk did not answer. Check that it is running and that you are connected.";

let unsaved = 0;
let undoLatest = null;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick, className = "") {
  return element("button", { type: "button", textContent: text, onclick, className });
}

export function showProgress(form, isBusy) {
  form.querySelector("progress").hidden = !isBusy;
  form.querySelector("progress").removeAttribute("value");
  for (const control of form.querySelectorAll("button")) control.disabled = isBusy;
}

// crypto.randomUUID needs TLS, which a desk on a local network may not have.
export function randomId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

// The answer's JSON, with its HTTP status as `status`. A failure has an `error`, and never throws.
export async function post(address, content) {
  try {
    const signal = AbortSignal.timeout(1000 * TIMEOUT_SECONDS);
    const response = await fetch(address, { method: "POST", body: JSON.stringify(content), signal });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { error: UNREACHABLE, status: 0 };
  }
}

// A piece of a page, or null if it cannot be had just now.
export async function load(address) {
  try {
    const response = await fetch(address);
    return response.ok ? await response.text() : null;
  } catch {
    return null;
  }
}

// Store a change, and return the answer, or null if the person gives up. A retry is the same request,
// so a change whose answer was lost on the way is not stored twice.
export async function save(address, change) {
  const request = { ...change, request: randomId() };
  unsaved += 1;
  try {
    for (;;) {
      const answer = await post(address, request);
      if (answer.status === 200) return answer;
      if (answer.status === 409) {
        if (!(await ask(element("div", { innerHTML: answer.html }), "Save mine anyway", "Keep theirs"))) return null;
        request.seen = answer.seen;
      } else if (answer.status === 400) {
        await ask(failure("Not saved.", answer.error), null, "Close");
        return null;
      } else if (!(await ask(failure("Not saved.", answer.error), "Try again", "Give up"))) {
        return null;
      }
    }
  } finally {
    unsaved -= 1;
  }
}

export function failure(title, reason = UNREACHABLE) {
  return element("p", {}, element("b", { textContent: `${title} ` }), reason);
}

// Show a problem until the person answers. The result says whether they chose to go on.
export function ask(content, yes, no) {
  const focused = document.activeElement;
  document.querySelector("#toast").replaceChildren();
  return new Promise((resolve) => {
    const box = element("div", { className: "failure", tabIndex: -1 }, content);
    const answer = (goesOn) => () => {
      box.remove();
      focused?.focus();
      resolve(goesOn);
    };
    const buttons = [button(no, answer(false))];
    if (yes) buttons.unshift(button(yes, answer(true), "primary"));
    box.append(element("p", { className: "actions" }, ...buttons));
    document.querySelector("#failures").append(box);
    box.focus(); // and not a button, which a quick second Enter would press unread
  });
}

// Say what was saved, and offer to take it back. If that happens, `afterwards` gets the undo's id.
export function offerUndo(text, changes, afterwards) {
  const toast = document.querySelector("#toast");
  undoLatest = async () => {
    undoLatest = null;
    toast.replaceChildren();
    let undo;
    for (const change of changes) {
      undo = await save("/changes", { kind: "undo", change, seen: change });
      if (!undo) return;
    }
    toast.replaceChildren(element("p", { textContent: "Undone." }));
    await afterwards(undo.change);
  };
  toast.replaceChildren(element("p", {}, text, button("Undo", undoLatest, "quiet")));
}

// Run a function when a key is pressed outside a text box. The keys are places on the keyboard, such as
// KeyD, where the layout has no Latin letter or digit to offer.
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox]), dialog *");
    const isAsked = document.querySelector(".failure");
    if (isTyping || isAsked || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const byPlace = /^[a-z]$/.test(key) ? key : event.code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
    const all = { u: () => undoLatest?.(), ...actions };
    const action = all[key] ?? all[byPlace];
    if (!action || (event.repeat && !"jk".includes(byPlace)) || action(event) === false) return;
    event.preventDefault();
  });
}

// Whether each label's box is ticked, by the label's key.
export function answersIn(form) {
  return Object.fromEntries([...form.querySelectorAll("[data-target]")].map((box) => [box.value, box.checked]));
}

function untickRivals({ target: box }) {
  if (!box.dataset.target || !box.checked) return;
  for (const other of box.form.querySelectorAll("[data-target]")) {
    if (other !== box && other.dataset.target === box.dataset.target) other.checked = false;
  }
}

function askForName() {
  const dialog = document.querySelector("#name-dialog");
  const who = document.querySelector("#who");
  who.onclick = () => dialog.showModal();
  dialog.querySelector("form").onsubmit = ({ target: form }) => {
    who.textContent = form.elements.person.value.trim();
    document.cookie = `reliefbench_name=${encodeURIComponent(who.textContent)}; max-age=31536000; samesite=lax`;
    document.dispatchEvent(new Event("named"));
  };
  dialog.onclose = () => who.textContent || dialog.showModal();
  dialog.onclose();
}

async function followStatus() {
  const text = await load("/status");
  const status = text && JSON.parse(text);
  const [words, bar] = document.querySelector("#work").children;
  const doing = status ? status.doing : "No connection to the desk.";
  if (words.textContent !== doing) words.textContent = doing;
  bar.hidden = !status?.progress;
  if (status?.progress) {
    const [done, total] = status.progress;
    Object.assign(bar, { max: total, value: done, title: `${done} of ${total}` });
  }
  if (status) {
    const notices = document.querySelector("#notices");
    if (notices.textContent.trim() !== status.notices.join("")) {
      notices.replaceChildren(...status.notices.map((notice) => element("p", { className: "notice" }, notice)));
    }
    document.dispatchEvent(new CustomEvent("status", { detail: status }));
  }
  setTimeout(followStatus, 1000 * STATUS_SECONDS);
}

document.addEventListener("change", untickRivals);
document.addEventListener("input", ({ target }) => target.closest(".editor, #codebook")?.classList.add("edited"));
window.addEventListener("beforeunload", (event) => {
  if (unsaved || document.querySelector(".edited")) event.preventDefault();
});
askForName();
followStatus();
