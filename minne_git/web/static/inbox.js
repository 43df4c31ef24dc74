// Sends the inbox's forms without a reload. They work without this too.

import { complain, focusOn, inTurn } from "./keys.js";

async function send(form, button, { byKey }) {
  const fields = new URLSearchParams(new FormData(form, button));
  if (byKey) {
    fields.set("advance", "1");
    // A key says what is wanted; only a click toggles.
    if (button.value === "clear") fields.set("do", button.className);
  }
  const isLong = "busy" in form.dataset;
  if (isLong) Object.assign(button, { disabled: true, textContent: form.dataset.busy });
  const headers = { "X-Minne-Script": "1" };
  const answer = await fetch(form.action, { method: "POST", body: fields, headers });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const main = page.querySelector("main");
  if (!main) return complain();
  const [old, sameButton] = [document.querySelector("main"), selectorOf(button)];
  keepDrafts(old, main, form);
  old.replaceWith(main);
  if (main.dataset.inbox) history.replaceState(null, "", main.dataset.inbox);
  const claim = document.getElementById(`c-${main.dataset.focus}`);
  if (!claim) {
    scrollTo(0, 0);
    (main.querySelector(".claim") ?? main).focus({ preventScroll: true });
  } else if (byKey || button.value === "undo") focusOn(claim);
  else (main.querySelector(sameButton) ?? claim).focus({ preventScroll: true });
  const said = main.querySelector(".notice, #tally");
  document.querySelector("#spoken").textContent = said?.textContent ?? "";
}

// Finds a claim's Take or Drop button again once the screen has been redrawn.
function selectorOf(button) {
  const claim = button.closest(".claim");
  return claim && button.ariaPressed ? `#${claim.id} button.${button.className}` : ":not(*)";
}

function keepDrafts(old, main, sent) {
  for (const editor of old.querySelectorAll("details[open]")) {
    const again = main.querySelector(`#${editor.id}`);
    if (!again || editor.contains(sent)) continue;
    again.open = true;
    again.querySelector("textarea").value = editor.querySelector("textarea").value;
  }
}

document.addEventListener("submit", (event) => {
  const [form, button] = [event.target, event.submitter];
  if (!("inboxForm" in form.dataset)) return;
  event.preventDefault();
  // A second click on Apply finds its button gone or disabled.
  const isRepeat = () => "busy" in form.dataset && (button.disabled || !button.isConnected);
  inTurn(() => isRepeat() || send(form, button, { byKey: false }));
});

document.addEventListener("shortcut", (event) => {
  const control = event.target;
  if (control.matches("summary")) {
    event.preventDefault();
    openEditor(control.parentElement);
  } else if (control.form && "inboxForm" in control.form.dataset) {
    event.preventDefault();
    event.detail.done = send(control.form, control, { byKey: true });
  }
});

document.addEventListener("click", (event) => {
  const editor = event.target.closest(".claim summary")?.parentElement;
  if (!editor || editor.open) return;
  event.preventDefault();
  openEditor(editor);
});

function openEditor(editor) {
  const field = editor.querySelector("textarea");
  editor.open = true;
  field.focus();
  field.selectionStart = field.value.length;
}

const inbox = document.querySelector("main[data-inbox]");
const named = location.hash && document.getElementById(location.hash.slice(1));
(named || inbox?.querySelector(".claim:not(.take, .drop)"))?.focus({ preventScroll: true });
