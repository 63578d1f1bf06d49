// The editor page: two CodeMirror editors over the form's own fields, checked by the server as the author types.

import { byId, send, showRefusal } from "./console.js";
import { keepDraft } from "./drafts.js";
import { edit } from "./codemirror.js";

const [form, trial, report] = [byId("draft"), byId("trial-form"), byId("draft-check")];
const { source, tests } = form.elements;
let unsaved = [source, tests].some((field) => field.value !== field.defaultValue); // a draft was restored
let timer;
let latest = 0;

const onChange = () => {
  unsaved = true;
  keepDraft(form);
  latest++; // faults of an older text would be underlined in the wrong place
  clearTimeout(timer);
  timer = setTimeout(check, 400);
};
const options = { nonce: document.querySelector("script[nonce]").nonce, onChange, onRun: () => trial.requestSubmit() };
const editors = { "": edit(source, "lua", options), tests: edit(tests, "yaml", options) }; // by a fault's file

async function check() {
  const turn = ++latest;
  const reply = await send("/console/editor/check", new URLSearchParams(new FormData(form)));
  if (!reply?.ok) return showRefusal(report, reply);
  const { faults, html } = await reply.json();
  if (turn !== latest) return;
  report.innerHTML = html;
  for (const [file, editor] of Object.entries(editors)) editor.underline(faults.filter((fault) => (fault.file ?? "") === file));
}
check();

report.addEventListener("click", ({ target }) => {
  const place = target.closest("[data-line]")?.dataset;
  if (place) editors[place.file].goTo(Number(place.line));
});
// The JSON counts only while it is in view, and typing a company's name puts it away.
const json = byId("trial-json");
trial.elements.search.addEventListener("input", () => (json.open = false));
trial.addEventListener("formdata", ({ formData }) => {
  formData.set("source", source.value);
  if (!json.open) formData.delete("company");
});
form.addEventListener("settled", () => (unsaved = false));
addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
