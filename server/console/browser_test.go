package console_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// browser is headless Chromium. Its test fails on any error in the console, which a breach of the policy is too.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string
}

var refusal = regexp.MustCompile(`status of (401|403|409|422|502)`)

func newBrowser(t *testing.T, url string) *browser {
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(testkit.Need(t, "chromium")), chromedp.WindowSize(1280, 900)}
	for _, flag := range strings.Fields("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	options = append(options, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...) // in a fresh profile
	ctx, closeTab := chromedp.NewContext(allocator)
	messages, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)

	var watchers sync.WaitGroup
	watchers.Go(func() {
		for message, err := range messages {
			// A form that is refused is an answer, which the browser logs all the same.
			refused := message.Source == "network" && refusal.MatchString(message.Text)
			if err == nil && !refused && message.Type != "debug" {
				t.Errorf("the browser's console says: %v", message)
			}
		}
	})
	watchers.Go(func() {
		for _, err := range dialogs {
			if err == nil { // a dialog that stays open fails the step that waits behind it
				_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		watchers.Wait()
	})
	return &browser{t, ctx, url}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Check(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *browser) signIn(name, path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
	b.fill("[name=name]", name)
	b.fill("[name=password]", password)
	b.click("button", "Sign in")
	b.see(".top", "Companies")
}

// locate is a script that gives a point on a visible element that holds a text, or nothing. It first runs `then`, in
// which the element is `found`.
func locate(selector, text, then string) string {
	return fmt.Sprintf(`(() => {
		const found = [...document.querySelectorAll(%q)].find((each) => each.checkVisibility() && each.innerText.includes(%q));
		if (!found || document.readyState !== "complete") return [];
		found.scrollIntoView({ block: "center" });
		%s
		const box = found.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`, selector, text, then)
}

// see waits for such an element. It outlasts the loading of a page.
func (b *browser) see(selector, text string) {
	b.t.Helper()
	testkit.Eventually(b.t, fmt.Sprintf("%s shows %q", selector, text), func() bool {
		at, _ := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](locate(selector, text, "")))
		return len(at) == 2
	})
}

// aim lets the next click reach only the element that was found, and keeps `missed` true until it has.
const aim = `window.aiming?.abort();
	window.aiming = new AbortController();
	window.missed = true;
	for (const type of ["mousedown", "click"]) addEventListener(type, (event) => {
		if (!found.contains(event.target)) {
			event.preventDefault();
			event.stopImmediatePropagation();
		} else if (type === "click") {
			window.missed = false;
			window.aiming.abort();
		}
	}, { capture: true, signal: window.aiming.signal });`

// click tries again if the page moved under the pointer, as it does when a reply arrives.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	testkit.Eventually(b.t, fmt.Sprintf("%s with %q takes a click", selector, text), func() bool {
		at, _ := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](locate(selector, text, aim)))
		if len(at) != 2 {
			return false
		}
		b.do(chromedp.MouseClickXY(at[0], at[1]))
		missed, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("window.missed === true")) // an error is a new page
		return !missed
	})
}

// fill replaces what a field or an editor holds.
func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.see(selector, "")
	b.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent("a", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.write(text)
}

// write types where the focus is.
func (b *browser) write(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	Check(b.t, err)
}
