// The parts of CodeMirror that the console uses, behind one function. Colours come from console.css.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "t-keyword" },
  { tag: tags.string, class: "t-string" },
  { tag: tags.number, class: "t-number" },
  { tag: [tags.atom, tags.standard(tags.variableName)], class: "t-function" },
  { tag: tags.comment, class: "t-comment" },
]);

// Left to type over a selection, the browser would carry its colour on in an inline style, which the policy refuses.
function typeOverSelection(event, view) {
  const { from, to } = view.state.selection.main;
  if (event.inputType !== "insertText" || from === to) return false;
  const plain = () => view.state.update(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
  if (!view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, event.data, plain))) view.dispatch(plain());
  return true;
}

// edit puts an editor in place of a textarea, whose value it keeps up to date.
export function edit(textarea, language, { nonce, onChange, onRun }) {
  const view = new EditorView({
    doc: textarea.value,
    extensions: [
      EditorView.cspNonce.of(nonce),
      EditorView.contentAttributes.of({ "aria-label": textarea.ariaLabel }),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      EditorView.lineWrapping,
      StreamLanguage.define({ lua, yaml }[language]),
      syntaxHighlighting(colours),
      [lineNumbers(), highlightActiveLine(), highlightActiveLineGutter(), highlightSpecialChars()],
      [history(), indentOnInput(), bracketMatching(), closeBrackets()],
      keymap.of([{ key: "Mod-Enter", run: () => (onRun(), true) }, closeBracketsKeymap, defaultKeymap, historyKeymap, searchKeymap, lintKeymap, indentWithTab].flat()),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        textarea.value = update.state.doc.toString();
        onChange();
      }),
    ],
  });
  textarea.hidden = true;
  textarea.after(view.dom);

  const lineAt = (number) => view.state.doc.line(Math.min(Math.max(number ?? 1, 1), view.state.doc.lines));
  const diagnosticOf = (fault) => {
    const line = lineAt(fault.line);
    const message = (fault.field ? fault.field + ": " : "") + fault.message;
    return { from: line.from + Math.max(line.text.search(/\S/), 0), to: line.to, severity: "error", message };
  };
  return {
    underline: (faults) => view.dispatch(setDiagnostics(view.state, faults.map(diagnosticOf))),
    goTo(number) {
      view.dispatch({ selection: { anchor: lineAt(number).to }, scrollIntoView: true });
      view.focus();
    },
  };
}
