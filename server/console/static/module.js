// The editor of a module: CodeMirror over the form's own field.

import { byId } from "./console.js";
import { keepDraft } from "./drafts.js";
import { edit } from "./codemirror.js";

const form = byId("module");
edit(form.elements.source, "lua", { nonce: document.querySelector("script[nonce]").nonce, onChange: () => keepDraft(form), onRun() {} });
