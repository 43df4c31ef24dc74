// Search as you type. One request is under way at a time, and the last input always gets its own.

import { complain } from "./keys.js";

const form = document.querySelector("#search");
let isBusy = false;
// After Enter, a change of scope searches by meaning too, until the words are changed.
let isTyping = new URLSearchParams(location.search).has("typing");

function asked() {
  const fields = new URLSearchParams(new FormData(form));
  if (isTyping) fields.set("typing", "1");
  return `${form.action}?${fields}`;
}

async function update() {
  if (isBusy) return;
  isBusy = true;
  try {
    for (let address; address !== asked(); ) {
      address = asked();
      const text = await (await fetch(address)).text();
      const results = new DOMParser().parseFromString(text, "text/html").querySelector("#results");
      document.querySelector("#results").replaceChildren(...results.children);
    }
    history.replaceState(null, "", asked());
    const found = document.querySelectorAll(".hits li").length;
    document.querySelector("#spoken").textContent = `${found} shown`;
  } catch {
    complain();
  } finally {
    isBusy = false;
  }
}

form?.addEventListener("input", (event) => {
  isTyping ||= event.target === form.elements.q;
  update();
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = form && step ? [form.elements.q, ...document.querySelectorAll(".hits a")] : [];
  if (!stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});
