package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/cli/demo"
)

const surveyRounds = 3

// survey times every step of survey_steps.go on a small site and on one ten times as large, slowest first.
// A ratio near 1 is work that ignores the data's size, and one near 10 is work in proportion to it.
func (b *bench) survey() {
	small, large := b.surveyAt(1), b.surveyAt(10)
	steps := slices.SortedFunc(maps.Keys(large), func(a, b string) int { return cmp.Compare(large[b], large[a]) })
	fmt.Printf("  %-100s %12s %12s %7s\n", "what", "small", "large", "ratio")
	for _, step := range steps {
		fmt.Printf("  %-100.100s %12s %12s %7.1f\n", step, milliseconds(small[step]), milliseconds(large[step]),
			ratio(large[step], small[step]))
	}
}

// site is a server with what its steps need.
type site struct {
	*server
	assay   string
	browser *http.Client
	values  map[string]string
	timing  bool // the site has been filled
}

func (b *bench) surveyAt(scale int) map[string]time.Duration {
	world := http.NewServeMux()
	world.Handle("/companies/", demo.Registry())
	world.HandleFunc("POST /hook", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	world.HandleFunc("GET /list",
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "name\nListed\n") })
	mock := httptest.NewServer(world)
	defer mock.Close()

	s := &site{assay: b.assay, browser: &http.Client{Jar: must(cookiejar.New(nil))}, values: surveyData(scale)}
	s.server = b.startEmpty()
	defer s.stop()
	s.checkCoverage()
	s.writeFiles()
	s.values["mock"], s.values["admin"], s.values["redis"] = mock.URL, s.Key, s.redisURL()
	for _, part := range surveyFilling {
		s.repeat(max(1, part.times*scale), part.steps)
		s.drain()
	}
	s.timing = true
	medians := map[string]time.Duration{}
	for step, times := range s.repeat(surveyRounds, surveySteps) {
		medians[step] = medianOf(times)
	}
	return medians
}

// afterDisasters are the commands that need a lost store. The fault tests run them.
var afterDisasters = []string{"assay pair", "assay retire-standby"}

// checkCoverage fails if a route, a command or a subcommand has no step.
func (s *site) checkCoverage() {
	var described struct {
		Paths map[string]map[string]struct{} `json:"paths"`
	}
	check(json.Unmarshal(s.request("GET /openapi.json", s.Key), &described))
	wanted := s.commands()
	for path, methods := range described.Paths {
		for method := range methods {
			wanted = append(wanted, strings.ToUpper(method)+" "+path)
		}
	}
	missing := slices.DeleteFunc(wanted, func(what string) bool {
		pattern := regexp.MustCompile(`{\w+}`).ReplaceAllString(what, `[^/?\s]+`)
		return slices.Contains(afterDisasters, what) ||
			regexp.MustCompile(`(?m)^(\w+: )?`+pattern+`[?\s]`).MatchString(surveySteps)
	})
	if len(missing) > 0 {
		panic("the survey has no step for " + strings.Join(missing, ", "))
	}
}

// commands reads the help, and then that of each command it lists.
func (s *site) commands(parent ...string) (found []string) {
	help := output(exec.Command(s.assay, append(parent, "--help")...))
	for _, listed := range regexp.MustCompile(`(?m)^  ([a-z][a-z-]*( [a-z-]+)?)  `).FindAllSubmatch(help, -1) {
		found = append(found, "assay "+string(listed[1]))
		if parent == nil {
			found = append(found, s.commands(string(listed[1]))...)
		}
	}
	if found == nil && parent == nil {
		panic("the help lists no command")
	}
	return found
}

// repeat gives the times that each step took.
func (s *site) repeat(rounds int, steps string) map[string][]time.Duration {
	times := map[string][]time.Duration{}
	for n := range rounds {
		s.values["n"] = strconv.Itoa(n)
		for line := range strings.Lines(steps) {
			if step := strings.TrimSpace(line); step != "" {
				what, _, _ := strings.Cut(step, " => ")
				if s.timing && !strings.Contains(step, " until ") {
					s.awaitQuiet()
				}
				times[what] = append(times[what], s.take(step))
			}
		}
	}
	return times
}

// awaitQuiet keeps what earlier steps left in the background, such as webhooks, out of the next one's time.
func (s *site) awaitQuiet() {
	const span, tick = 40 * time.Millisecond, 10 * time.Millisecond
	until(0, func() bool {
		before := cpuTime(s.process.Process.Pid)
		time.Sleep(span)
		return cpuTime(s.process.Process.Pid)-before <= tick
	})
}

var stepParts = regexp.MustCompile(`^(?:(\w+): )?(.+?)(?: until (.+?))?(?: => (\w+) after (.+))?$`)

func (s *site) take(step string) (took time.Duration) {
	parts := stepParts.FindStringSubmatch(step)
	key, action, awaited, name, marker := s.values[cmp.Or(parts[1], "admin")], parts[2], parts[3], parts[4], parts[5]
	var reply []byte
	if arguments, isCommand := strings.CutPrefix(action, "assay "); isCommand {
		reply, took = s.command(arguments, key, awaited)
	} else {
		took = timed(func() {
			until(5*time.Millisecond, func() bool {
				reply = s.request(action, key)
				return bytes.Contains(reply, []byte(awaited))
			})
		})
	}
	if name != "" {
		word := regexp.MustCompile(regexp.QuoteMeta(marker) + `[":\s]*([\w-]+)`).FindSubmatch(reply)
		if word == nil {
			panic(fmt.Sprintf("%s: nothing to keep in %.500s", step, reply))
		}
		s.values[name] = string(word[1])
	}
	return took
}

func (s *site) expand(text string) string {
	return os.Expand(text, func(name string) string {
		if s.values[name] == "" {
			panic("no value for $" + name)
		}
		return s.values[name]
	})
}

func (s *site) request(action, key string) []byte {
	action, refused := strings.CutSuffix(action, " refused")
	method, rest, _ := strings.Cut(action, " ")
	path, body, _ := strings.Cut(rest, " ")
	header := http.Header{"Authorization": {"Bearer " + key}}
	if strings.HasPrefix(path, "/console") {
		body, header = s.form(body)
	} else {
		body = s.expand(body)
	}
	request := must(http.NewRequest(method, s.URL+s.expand(path), strings.NewReader(body)))
	request.Header = header
	response, err := s.browser.Do(request)
	check(err)
	defer response.Body.Close()
	reply := must(io.ReadAll(response.Body))
	signedOut := response.Request != request && response.Request.URL.Path == "/console/sign-in"
	if refused && response.StatusCode == http.StatusConflict {
		return reply
	}
	if refused || response.StatusCode >= http.StatusBadRequest || signedOut {
		panic(fmt.Sprintf("%s: %s from %s\n%.2000s", action, response.Status, response.Request.URL, reply))
	}
	return reply
}

func (s *site) form(fields string) (string, http.Header) {
	if fields == "" {
		return "", http.Header{}
	}
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for field := range strings.FieldsSeq(fields) {
		if name, value, _ := strings.Cut(field, "="); name == "file" {
			must(io.WriteString(must(form.CreateFormFile(name, name)), s.expand(value)))
		} else {
			check(form.WriteField(name, s.expand(value)))
		}
	}
	check(form.Close())
	return body.String(), http.Header{"Content-Type": {form.FormDataContentType()}}
}

// command runs to its end, or is stopped once it has printed what is awaited.
func (s *site) command(arguments, key, awaited string) (printed []byte, took time.Duration) {
	words := strings.Fields(arguments)
	for i := range words {
		words[i] = s.expand(words[i])
	}
	command := withEnv(exec.Command(s.assay, words...), "ASSAY_SERVER="+s.URL, "ASSAY_KEY="+key)
	command.Dir = s.dir
	started := time.Now()
	if awaited == "" {
		return output(command), time.Since(started)
	}
	lines := bufio.NewScanner(must(command.StdoutPipe()))
	command.Stderr = command.Stdout
	check(command.Start())
	for lines.Scan() {
		if printed = fmt.Appendln(printed, lines.Text()); took == 0 && strings.Contains(lines.Text(), awaited) {
			took = time.Since(started)
			check(command.Process.Signal(syscall.SIGTERM))
		}
	}
	if err := command.Wait(); err != nil || took == 0 {
		panic(fmt.Sprintf("%s: %v\n%s", command, err, printed))
	}
	return printed, took
}
