package console

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// versionPath is within the console.
func versionPath(name string, number int) string {
	return fmt.Sprintf("/algorithms/%s/versions/%d", name, number)
}

func (r *request) version() (name string, number int) {
	return r.param("name"), whole(r.param("version"))
}

type reviewPage struct {
	*catalog.Version
	Headline, Body string
	ReviewStatus   *review.Status
	Bases          []int // the versions that it can be compared with

	Diff   *algorithms.Diff
	Sides  sideBySide
	Report *algorithms.Tests
	Files  []fileDiff // its modules, and its tests if they changed

	// Backtest is the newest of all stored decisions, or failing that the newest. An approval records it.
	// Later is a newer one that is partial or still running, and so does not take its place. Each may be nil.
	Backtest, Later *report
	Shadow          *report // the latest, or nil

	Discussion     discussion
	ReviewRequired bool
}

func (c *console) reviewPage(r *request) error {
	name, number := r.version()
	version, err := c.admin.Algorithms.Version(r.ctx, name, number)
	if err != nil {
		return err
	}
	status, err := c.admin.Reviews.Status(r.ctx, r.who, name, number)
	if err != nil {
		return err
	}
	tests, err := c.admin.Algorithms.Tests(r.ctx, name, number)
	if err != nil {
		return err
	}
	talk, err := c.discussion(r, comments.Topic{Name: name, Version: number})
	if err != nil {
		return err
	}
	page := &reviewPage{Version: version, ReviewStatus: status, Report: tests, Discussion: talk}
	page.ReviewRequired = c.admin.Reviews.Required()
	page.Headline, page.Body = splitMessage(version.Message)
	if err := c.compare(r, page); err != nil {
		return err
	}
	if err := c.addReports(r, page); err != nil {
		return err
	}
	return r.page("review", fmt.Sprintf("%s v%d", name, number), page)
}

const maxBases = 50

func (c *console) compare(r *request, page *reviewPage) error {
	var from *int
	if r.query("from") != "" {
		from = new(whole(r.query("from")))
	}
	name, number := r.version()
	algorithm, err := c.admin.Algorithms.Get(r.ctx, name)
	if err != nil {
		return err
	}
	if page.Diff, err = c.admin.Algorithms.Diff(r.ctx, name, from, number); err != nil {
		return err
	}
	for base := algorithm.LatestVersion; base > 0; base-- {
		if base != number && (len(page.Bases) < maxBases || base == page.Diff.From || base == page.ReviewStatus.LiveVersion) {
			page.Bases = append(page.Bases, base)
		}
	}
	return c.diffFiles(r, page)
}

func (c *console) addReports(r *request, page *reviewPage) error {
	name, number := r.version()
	full, newest, err := c.findBacktests(r, name, number)
	if err != nil {
		return err
	}
	if id := r.query("backtest"); id != "" { // of a whole change, from whose plan the reviewer has come
		whole, err := c.admin.Backtests.Get(r.ctx, id)
		if err != nil {
			return err
		}
		if whole.Change.Versions[name] == number {
			full, newest = whole, whole
		}
	}
	if page.Backtest, err = c.glimpse(r, cmp.Or(full, newest)); err != nil {
		return err
	}
	if full != nil && full != newest {
		if page.Later, err = c.glimpse(r, newest); err != nil {
			return err
		}
	}
	shadow, err := c.admin.Shadows.Get(r.ctx, name, number)
	if fault.NotFound.Is(err) {
		return nil
	} else if err == nil {
		page.Shadow, err = c.glimpse(r, shadow)
	}
	return err
}

// findBacktests gives a version's newest backtest that went through all stored decisions, and its newest of any kind.
func (c *console) findBacktests(r *request, name string, number int) (full, newest *backtests.Backtest, err error) {
	for paging := (db.Paging{}); ; {
		page, err := c.admin.Backtests.List(r.ctx, name, number, paging)
		if err != nil {
			return nil, nil, err
		}
		for _, backtest := range page.Items {
			if backtest.Shadow {
				continue
			}
			newest = cmp.Or(newest, &backtest)
			narrowed := backtest.Where != "" || !backtest.From.IsZero() || backtest.EndsEarly()
			if backtest.Status == backtests.Processed && !narrowed {
				return &backtest, newest, nil
			}
		}
		if page.Next == nil {
			return nil, newest, nil
		}
		paging.Cursor = *page.Next
	}
}

// BacktestRuns gives the backtest on the page that is still running, if one is.
func (p *reviewPage) BacktestRuns() *report {
	if newest := cmp.Or(p.Later, p.Backtest); newest != nil && newest.Running() {
		return newest
	}
	return nil
}

// Path is this page's own, under which its forms post.
func (p *reviewPage) Path() string { return root + versionPath(p.Name, p.Version.Version) }

// onReview ends a change on the version's page.
func (r *request) onReview(err error, format string, args ...any) error {
	return r.done(err, versionPath(r.version()), format, args...)
}

// expectation is the live version as the page showed it.
func expectation(r *request) review.Expectation {
	return review.Expectation{Live: new(whole(r.form("live")))}
}

func (c *console) requestReview(r *request) error {
	name, number := r.version()
	request, err := c.admin.Reviews.Request(r.ctx, r.who, name, number, review.NewReviewRequest{})
	if err != nil {
		return err
	}
	if len(request.Reviewers) == 0 {
		return r.onReview(nil, "Review is requested, but nobody else has the reviewer role yet.")
	}
	return r.onReview(nil, "Asked %s for a review.", strings.Join(request.Reviewers, ", "))
}

func (c *console) withdrawRequest(r *request) error {
	name, number := r.version()
	return r.onReview(c.admin.Reviews.Withdraw(r.ctx, r.who, name, number), "The request for review is withdrawn.")
}

func (c *console) approve(r *request) error {
	name, number := r.version()
	seen := review.NewApproval{
		SHA256: r.form("sha256"), Backtest: r.form("backtest"), Note: r.field("note"), Expectation: expectation(r),
	}
	_, err := c.admin.Reviews.Approve(r.ctx, r.who, name, number, seen)
	return r.onReview(err, "You approved version %d.", number)
}

func (c *console) activate(r *request) error {
	name, number := r.version()
	activation, err := c.admin.Reviews.Activate(r.ctx, r.who, name, number, expectation(r))
	if err == nil && len(activation.Missing) > 0 {
		return r.onReview(nil, "Version %d is live, but this server lacks the %s. Runs that ask for it will fail.", number,
			strings.Join(activation.Missing, " and the "))
	}
	return r.onReview(err, "Version %d is live. Every submission from now on uses it.", number)
}

// firstSentence matches if a message has a short one.
var firstSentence = regexp.MustCompile(`^(.{1,100}?)(\.?$|\.?\n\s*|\.\s+)`)

// splitMessage gives no headline for a message that starts with a long sentence.
func splitMessage(message string) (headline, rest string) {
	if match := firstSentence.FindStringSubmatch(message); match != nil {
		return match[1], message[len(match[0]):]
	}
	return "", message
}
