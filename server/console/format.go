package console

import (
	"fmt"
	"hash/crc32"
	"html/template"
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// functions is what templates may call.
var functions = template.FuncMap{
	"asset":      assetURL,
	"avatar":     avatar,
	"icon":       icon,
	"ago":        ago,
	"stamp":      stamp,
	"count":      count,
	"plural":     plural,
	"number":     number,
	"signed":     signed,
	"tone":       tone,
	"percent":    percent,
	"millis":     millis,
	"sentence":   sentence,
	"worded":     worded,
	"fieldOf":    fieldOf,
	"fieldLabel": fieldLabel,
	"words":      words,
	"join":       strings.Join,
	"segment":    func(text any) string { return url.PathEscape(fmt.Sprint(text)) },
	"list":       func(items ...any) []any { return items },
	"meter":      meter,
	"add":        func(a, b any) float64 { return float(a) + float(b) },
	"version":    versionPath,
	"json":       indentJSON,
	"plain":      plain,
	"facts":      factsOf,

	"decisionTone": decisionTone,
	"decisionIcon": decisionIcon,
}

func icon(name string) template.HTML {
	return template.HTML(
		`<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(name) + `"/></svg>`,
	)
}

// avatar is a person's initial, on a colour that is always the same for them.
func avatar(name string) template.HTML {
	initial, _ := utf8.DecodeRuneInString(strings.ToUpper(name))
	return template.HTML(fmt.Sprintf(`<span class="avatar hue-%d" aria-hidden="true">%s</span>`,
		crc32.ChecksumIEEE([]byte(name))%6, template.HTMLEscapeString(string(initial))))
}

func stamp(at time.Time) string { return at.UTC().Format("2 Jan 2006, 15:04:05 UTC") }

func ago(at time.Time) template.HTML {
	text := at.UTC().Format("2 Jan 2006")
	switch since := time.Since(at); {
	case since < time.Minute:
		text = "just now"
	case since < time.Hour:
		text = plural(int(since.Minutes()), "minute") + " ago"
	case since < 24*time.Hour:
		text = plural(int(since.Hours()), "hour") + " ago"
	case since < 30*24*time.Hour:
		text = plural(int(since.Hours()/24), "day") + " ago"
	}
	return template.HTML(
		fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`, at.UTC().Format(time.RFC3339), stamp(at), text),
	)
}

// float lets templates pass a number of any type.
func float(n any) float64 {
	return reflect.Indirect(reflect.ValueOf(n)).Convert(reflect.TypeFor[float64]()).Float()
}

var english = message.NewPrinter(language.English)

func count(n any) string { return english.Sprintf("%.0f", float(n)) }

func plural(n any, noun string) string {
	switch {
	case float(n) == 1:
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ay") && !strings.HasSuffix(noun, "ey"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return count(n) + " " + noun
}

func number(n any) string {
	return strings.Replace(strconv.FormatFloat(math.Round(float(n)*1e6)/1e6+0, 'f', -1, 64), "-", "−", 1)
}

func signed(n any) string {
	if float(n) > 0 {
		return "+" + number(n)
	}
	return number(n)
}

// tone is the class that colours a score.
func tone(n any) string {
	switch {
	case float(n) > 0:
		return "positive"
	case float(n) < 0:
		return "negative"
	}
	return "neutral"
}

// percent never rounds a few to none, or most to all.
func percent(part, total any) string {
	switch share := 100 * float(part) / float(total); {
	case float(total) == 0:
		return "–"
	case share > 0 && share < 0.1:
		return "<0.1%"
	case share > 99.9 && share < 100:
		return ">99.9%"
	default:
		return number(math.Round(share*10)/10) + "%"
	}
}

func millis(n any) string {
	switch ms := float(n); {
	case ms < 0.001:
		return "<1 µs"
	case ms < 1:
		return fmt.Sprintf("%.0f µs", ms*1000)
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.1f s", ms/1000)
	}
}

// sentence starts a message with a capital.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// words makes "Timed out" of "timed_out".
func words(name any) string { return sentence(strings.ReplaceAll(fmt.Sprint(name), "_", " ")) }
