// Keeps what has been typed into a form and not yet sent, so that it outlasts a reload, Back, signing in again and
// a part of the page being read anew. Drafts belong to one user and one tab, and go when either does.

const prefix = `draft ${document.body.dataset.user} ${location.pathname} `;
const drafts = new Map(Object.entries(sessionStorage).filter(([key]) => key.startsWith(prefix)).map(([key, text]) => [key, JSON.parse(text)]));
const attempts = new Map();

const isTicked = (field) => field.matches("[type=checkbox], [type=radio]");
const isText = (field) => field.matches("textarea, input") && !isTicked(field);
const fieldsOf = (form) => [...form.querySelectorAll("[name]:is(textarea, select, input:not([type=hidden], [type=password], [type=file]))")];
const nameOf = (field) => (isTicked(field) ? `${field.name}=${field.value}` : field.name);

// keyOf tells a form from the others of its page.
function keyOf(form) {
  const own = form.getAttribute("id") ?? [form.getAttribute("action"), ...fieldsOf(form).map((field) => field.id)].join(" ");
  return prefix + own + (form.dataset.draft ?? "");
}

export const hasDraft = (formId) => drafts.has(prefix + formId);

// keepDraft keeps the choices too, but only along with some text.
export function keepDraft(form) {
  const [key, fields] = [keyOf(form), fieldsOf(form)];
  if (!document.body.dataset.user || form.getAttribute("method") !== "post") return;
  if (!fields.some((field) => isText(field) && field.value !== field.defaultValue)) return forget(key);
  const values = Object.fromEntries(fields.map((field) => [nameOf(field), isTicked(field) ? field.checked : field.value]));
  drafts.set(key, { values, once: attempts.get(key) });
  try {
    sessionStorage.setItem(key, JSON.stringify(drafts.get(key)));
  } catch {
    sessionStorage.removeItem(key); // the storage is full, and an older text must not come back in place of this one
  }
}

function forget(key) {
  drafts.delete(key);
  sessionStorage.removeItem(key);
}

// dropDraft is for a form that has been accepted or given up.
export function dropDraft(form) {
  forget(keyOf(form));
  attempts.delete(keyOf(form));
}

// onceOf names the filling-in of a form. It stays the same until the server has accepted that, and so lets the
// server tell a repeat from a second form that says the same.
export function onceOf(form) {
  const key = keyOf(form);
  if (!attempts.has(key)) attempts.set(key, drafts.get(key)?.once ?? crypto.getRandomValues(new Uint32Array(4)).join("-"));
  keepDraft(form);
  return attempts.get(key);
}

// restoreDraft reports whether the form had one.
export function restoreDraft(form) {
  const draft = drafts.get(keyOf(form));
  if (!draft) return false;
  for (const field of fieldsOf(form).filter((field) => nameOf(field) in draft.values)) {
    field[isTicked(field) ? "checked" : "value"] = draft.values[nameOf(field)];
    if (!isText(field) || field.value === field.defaultValue) continue;
    for (let part = field.parentElement; part; part = part.parentElement) {
      part.hidden = false;
      if (part.matches("details")) part.open = true;
    }
  }
  return true;
}

document.addEventListener("input", ({ target }) => target.form && keepDraft(target.form));
