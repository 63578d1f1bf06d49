// The diffs of a version or a module: unfolding lines, and starting a comment on one.

import { byId } from "./console.js";
import { dropDraft, hasDraft, restoreDraft } from "./drafts.js";

function openComment(button) {
  const line = button.dataset.line;
  const fresh = byId("new-notes").content.querySelector("tr").cloneNode(true);
  if (!byId("notes-" + line)) {
    const row = Object.assign(fresh.cloneNode(true), { id: "notes-" + line });
    row.querySelector("form").remove();
    button.closest("tr").after(row);
  }
  const cell = byId("notes-" + line).lastElementChild;
  const form = cell.querySelector(".new-comment") ?? cell.appendChild(fresh.querySelector("form"));
  form.elements.line.value = line;
  form.dataset.refresh = "notes-" + line;
  form.id = "comment-on-" + line;
  restoreDraft(form);
  return form;
}

// The server knows nothing of a comment that is still being written, so its box is made again.
function reopenComments() {
  for (const button of document.querySelectorAll(".add-comment")) {
    if (hasDraft("comment-on-" + button.dataset.line)) openComment(button);
  }
}
reopenComments();
document.addEventListener("refreshed", reopenComments);

function cancelComment(form) {
  dropDraft(form);
  const row = form.closest("tr");
  row.previousElementSibling.querySelector(".add-comment").focus();
  (row.querySelector(".thread") ? form : row).remove();
}

function unfold(fold) {
  fold.nextElementSibling.hidden = false;
  fold.nextElementSibling.querySelector(".add-comment")?.focus({ preventScroll: true });
  fold.remove();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".add-comment")) openComment(target).elements.body.focus();
  else if (target.matches(".cancel-comment")) cancelComment(target.form);
  else if (target.closest(".fold button")) unfold(target.closest("tbody"));
});
