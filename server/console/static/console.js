// What every page shares. Pages come whole from the server; this sends their forms in the background, so that a
// refusal appears beside the form. Every form keeps its text until it is accepted (drafts.js), outlasts its session,
// and counts once however often it is sent. Markup asks for more with attributes:
//
//   data-confirm="Question"   on a form: ask first
//   data-target="id"          on a form or its button: where a reply that is a fragment goes
//   data-refresh="id id"      on a form: after success, read these parts of the page again and stay
//   data-draft="name"         on a form: keep a draft for each name, where one page edits several things
//   data-submit               on a field: send its form when it changes
//   data-key="n"              on a button: that key presses it
//   data-toggle="id"          on a button: show or hide that element
//   data-poll="seconds"       on an element with an id: read it again until it comes without the attribute

import { dropDraft, onceOf, restoreDraft } from "./drafts.js";

export const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function request(url, body) {
  return fetch(url, { method: body ? "POST" : "GET", body, headers: { "Assay-Script": "1" } }).catch(() => null);
}

// send gives null if no answer came. A page's token ends with its session, so once the same user has signed in again,
// the server offers the new one.
export async function send(url, body) {
  const reply = await request(url, body);
  const token = reply?.headers.get("Assay-Token");
  if (!token || reply.headers.get("Assay-User") !== document.body.dataset.user) return reply;
  for (const field of document.querySelectorAll("[name=csrf]")) field.value = token;
  body.set("csrf", token);
  return request(url, body);
}

// outcomeOf is the place where a form's refusal shows: below it, or below the heading in which it is a button.
export function outcomeOf(form) {
  const host = form.parentElement.matches(".heading, header") ? form.parentElement : form;
  return host.querySelector(":scope > .outcome") ?? host.appendChild(Object.assign(document.createElement("div"), { className: "outcome" }));
}

// showRefusal takes markup only from the console itself: a proxy's error page is no part of ours.
export async function showRefusal(place, reply) {
  const ours = reply?.headers.get("Content-Type")?.startsWith("text/html") && reply.headers.has("Content-Security-Policy");
  place.innerHTML = ours ? await reply.text() : byId(reply?.status === 413 ? "too-large" : "no-answer").innerHTML;
  for (const name of place.querySelectorAll("[data-field]")) {
    const field = place.closest("form")?.elements.namedItem(name.dataset.field);
    name.textContent = field?.labels?.[0]?.firstChild?.nodeValue?.trim() || field?.ariaLabel || name.textContent;
  }
  place.scrollIntoView({ block: "nearest" });
}

async function refresh(ids) {
  const reply = await send(location.href);
  if (!reply?.ok) return;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const id of ids) {
    const [old, fresh] = [byId(id), page.getElementById(id)];
    if (!fresh) old?.remove();
    if (!old || !fresh || old.isEqualNode(fresh)) continue;
    const { id: focused, selectionStart, selectionEnd } = document.activeElement ?? {};
    for (const open of old.querySelectorAll("details[id][open]")) page.getElementById(open.id)?.setAttribute("open", "");
    old.replaceWith(fresh);
    for (const form of [fresh, ...fresh.querySelectorAll("form")]) if (form.matches("form")) restoreDraft(form);
    if (focused) byId(focused)?.focus({ preventScroll: true });
    if (focused && selectionEnd) byId(focused)?.setSelectionRange(selectionStart, selectionEnd);
  }
  document.dispatchEvent(new Event("refreshed"));
}

function go(path) {
  const samePage = path.split("#")[0] === location.pathname + location.search;
  if (path.includes("#") || !samePage) location.assign(path);
  if (samePage) location.reload();
}

async function submit(form, button) {
  const data = new FormData(form, button);
  data.set("once", onceOf(form));
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const reply = await send(url, form.enctype === "multipart/form-data" ? data : new URLSearchParams(data));
  const target = byId(button?.dataset.target ?? form.dataset.target);
  outcomeOf(form).replaceChildren();
  if (!reply?.ok) return showRefusal(button?.dataset.target ? target : outcomeOf(form), reply);

  dropDraft(form);
  if (form.matches("#sign-out")) sessionStorage.clear();
  if (target && reply.status === 200) {
    target.innerHTML = await reply.text();
    target.scrollIntoView({ block: "nearest" });
  } else if (!form.dataset.refresh) {
    form.dispatchEvent(new Event("settled"));
    return go(reply.headers.get("Location"));
  }
  if (form.dataset.refresh) {
    form.reset();
    await refresh(form.dataset.refresh.split(" "));
    const next = reply.headers.get("Location");
    if (next?.includes("#") && !byId(next.split("#")[1])) go(next); // what it made is on another page
  }
}

// A form that is sent from the keyboard acts as its button does, if it has just one.
function onlyButton(form) {
  const buttons = [...form.elements].filter((element) => element.type === "submit");
  return buttons.length === 1 ? buttons[0] : null;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  await submit(form, event.submitter ?? onlyButton(form)).finally(() => (form.ariaBusy = null));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// Such a form describes what its page shows, so after Back it must not hold the choice that led away from it.
for (const { form } of document.querySelectorAll("[data-submit]")) {
  form.autocomplete = "off";
  addEventListener("pageshow", ({ persisted }) => persisted && form.reset());
}

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  const toggled = byId(target.closest("[data-toggle]")?.dataset.toggle);
  if (toggled && !toggled.toggleAttribute("hidden")) toggled.querySelector("textarea")?.focus();
  if (target.matches(".discard")) {
    const form = target.closest(".outcome").restored;
    dropDraft(form);
    form.reset();
    form.dispatchEvent(new Event("settled"));
    location.reload();
  }
  const copy = target.closest("[data-copy]");
  if (copy) {
    await navigator.clipboard.writeText(copy.dataset.copy);
    copy.textContent = "Copied";
  }
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.closest("input, textarea, select, [contenteditable]");
  const keyed = [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key);
  if (key === "/" && byId("search") && !typing) {
    event.preventDefault();
    byId("search").focus();
  } else if (keyed && !typing && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) {
    keyed.click();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches("textarea")) {
    target.form.requestSubmit();
  } else if (key === "Escape") {
    const menu = document.querySelector(".menu[open]");
    menu?.removeAttribute("open");
    menu?.firstElementChild.focus();
  }
});

for (const form of document.querySelectorAll("form")) {
  if (restoreDraft(form)) Object.assign(outcomeOf(form), { restored: form, innerHTML: byId("restored").innerHTML });
}

async function poll() {
  const parts = [...document.querySelectorAll("[data-poll]")];
  await pause(1000 * Math.min(...parts.map((part) => Number(part.dataset.poll)), 60));
  if (parts.length && !document.hidden) await refresh(parts.map((part) => part.id));
  if (parts.length) poll();
}
poll();

// Browsers drop a secure cookie that comes over plain HTTP, and signing in would seem to do nothing.
byId("insecure")?.toggleAttribute("hidden", isSecureContext);
