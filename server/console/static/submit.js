// Scores a file: the server checks all of it and cuts it into batches, which go back one at a time.

import { byId, outcomeOf, pause, send, showRefusal } from "./console.js";

const form = byId("file-form");
const [panel, bar, status, download, preview] = ["", "-bar", "-status", "-download", "-preview"].map((part) => byId("scoring" + part));
const count = (n) => n.toLocaleString("en");

// scoreBatch repeats its request until there are results. The idempotency key makes that safe.
async function scoreBatch(batch, algorithms, once) {
  const data = new FormData();
  for (const [name, value] of Object.entries({ csrf: form.elements.csrf.value, once, batch, algorithms: algorithms.join("\n") })) data.set(name, value);
  for (;;) {
    const reply = await send("/console/submit/batch", data);
    if (reply?.ok) {
      const result = await reply.json();
      if (result.scored) return result;
    } else if (!reply || reply.status === 429 || reply.status > 500) {
      status.textContent = "The server is busy or out of reach. Trying again…";
      await pause(1000 * (Number(reply?.headers.get("Retry-After")) || 2));
    } else {
      return showRefusal(outcomeOf(form), reply);
    }
  }
}

async function scoreFile() {
  panel.hidden = download.hidden = true;
  outcomeOf(form).replaceChildren();
  preview.replaceChildren();
  const reply = await send(form.action, new FormData(form));
  if (!reply?.ok) return showRefusal(outcomeOf(form), reply);

  const file = await reply.json();
  const [csv, once] = [[file.header], crypto.randomUUID()];
  let [scored, incomplete] = [0, 0];
  const report = () => {
    Object.assign(bar, { max: file.companies, value: scored });
    status.textContent = `${count(scored)} of ${count(file.companies)} scored` + (incomplete ? `, ${count(incomplete)} incomplete` : "");
  };
  report();
  panel.hidden = false;
  for (const [i, batch] of file.batches.entries()) {
    const result = await scoreBatch(batch, file.algorithms, once + i);
    if (!result) break;
    if (i === 0) preview.innerHTML = result.preview;
    csv.push(result.csv);
    scored += result.scored;
    incomplete += result.incomplete;
    report();
  }
  URL.revokeObjectURL(download.href);
  download.href = URL.createObjectURL(new Blob(csv, { type: "text/csv" }));
  download.hidden = scored === 0;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  await scoreFile().finally(() => (form.ariaBusy = null));
});

addEventListener("beforeunload", (event) => {
  if (form.ariaBusy === "true") event.preventDefault();
});
