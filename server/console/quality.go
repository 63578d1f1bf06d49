package console

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/engine/score"
)

type qualityPage struct {
	*labels.Quality
	Distribution, Trade chart
}

func (c *console) qualityPage(r *request) (err error) {
	scope := labels.Scope{Policy: r.query("policy")}
	if from := r.query("from"); from != "" {
		if scope.From, err = score.ParseTime(from); err != nil {
			return score.Invalid("From", "%v", err)
		}
	}
	if until := r.query("until"); until != "" {
		if scope.To, err = score.ParseTime(until); err != nil {
			return score.Invalid("Until", "%v", err)
		}
		scope.To = scope.To.AddDate(0, 0, 1)
	}
	quality, err := c.admin.Labels.Quality(r.ctx, scope)
	if err != nil {
		return err
	}
	page := qualityPage{Quality: quality}
	if quality.Bad+quality.Good > 0 {
		page.Distribution, page.Trade = distributionChart(quality.Score.Distribution), tradeChart(quality)
	}
	return r.page("quality", "Quality", page)
}

func distributionChart(bands []labels.Band) chart {
	stacks := make([]stack, len(bands))
	for i, band := range bands {
		stacks[i] = stack{Label: signed(band.From), Values: []int64{int64(band.Bad), int64(band.Good)}}
		span := signed(band.From)
		if band.To > band.From {
			span += " to " + signed(band.To)
		}
		stacks[i].Title = fmt.Sprintf("%s: %s bad, %s good", span, count(band.Bad), count(band.Good))
	}
	drawn := stackedChart("Labelled companies by trust score", []string{"bad", "good"}, stacks)
	const mostTicks = 6
	for i := 0; i < len(stacks); i += (len(stacks) + mostTicks - 1) / mostTicks {
		drawn.Ticks = append(drawn.Ticks, tick{drawn.Bars[i].X + drawn.Bars[i].Width/2, stacks[i].Label, "middle"})
	}
	return drawn
}

// tradeChart has a point for each cut-off, and one off the line for the policy.
func tradeChart(quality *labels.Quality) chart {
	drawn := chart{Name: "The share of approved companies that turned out bad, against the share approved"}
	lossRate := func(losses, approved int) float64 { return 100 * float64(losses) / float64(max(approved, 1)) }
	policy := quality.Decisions
	highest := lossRate(policy.Missed, policy.Missed+policy.Passed)
	for _, cutOff := range quality.Score.CutOffs {
		highest = max(highest, lossRate(cutOff.Losses, cutOff.Approved))
	}
	y := drawn.scale(0, highest, func(n any) string { return number(n) + "%" })
	pointAt := func(name, tone string, losses, approved, all int) point {
		x, y := share(approved)/share(all), y(lossRate(losses, approved))
		return point{X: x, Y: y, FromX: x, FromY: y, Tone: tone, Link: "#cut-offs", Title: fmt.Sprintf(
			"%s approves %s of %s, of which %s turned out bad", name, count(approved), count(all), count(losses))}
	}
	for i, cutOff := range quality.Score.CutOffs {
		name := "A cut-off of " + signed(cutOff.Score)
		next := pointAt(name, "info", cutOff.Losses, cutOff.Approved, quality.Bad+quality.Good)
		if i > 0 {
			next.FromX, next.FromY = drawn.Points[i-1].X, drawn.Points[i-1].Y
		}
		drawn.Points = append(drawn.Points, next)
	}
	if decided := policy.Bad() + policy.Good(); decided > 0 {
		drawn.Points = append(drawn.Points,
			pointAt("The policy", "warn", policy.Missed, policy.Missed+policy.Passed, decided))
	}
	drawn.Ticks = []tick{{0, "0%", "start"}, {0.5, "50% approved", "middle"}, {1, "100%", "end"}}
	return drawn
}

func (c *console) uploadLabels(r *request) error {
	upload, err := r.upload()
	if err != nil {
		return err
	}
	defer upload.Close()
	options := fileOptions(r)
	options.MaxUnpacked = maxFileBytes
	file, err := labels.ReadFile(upload, options, labels.Spellings{Bad: r.lines("bad"), Good: r.lines("good")})
	if err != nil {
		return err
	}
	receipt, err := file.Send(func(part []labels.NewLabel) (*labels.Receipt, error) {
		return c.admin.Labels.Record(r.ctx, r.who, part)
	})
	if err != nil {
		return err
	}
	return r.fragment("labels-recorded", "Labels", struct {
		*labels.Receipt
		Summary []string
	}{receipt, file.Summary(receipt)})
}

// LabelOf gives a company's label, or nil.
func (w view) LabelOf(company score.CompanyKey) (*labels.Label, error) {
	return w.request.console.admin.Labels.Find(w.request.ctx, company)
}

func (c *console) labelCompany(r *request) error {
	key := score.ParseKey(r.param("company"))
	page := "/companies/" + url.PathEscape(string(key))
	if r.form("label") == "" {
		return r.done(c.admin.Labels.Remove(r.ctx, r.who, key), page, "Removed the outcome.")
	}
	label := labels.NewLabel{Label: labels.Outcome(r.form("label")), Date: r.field("date")}
	label.Country, label.NationalID, _ = strings.Cut(string(key), ":")
	receipt, err := c.admin.Labels.Record(r.ctx, r.who, []labels.NewLabel{label})
	if err == nil && len(receipt.Unmatched) > 0 {
		return score.Invalid("Known since", "the company has no evaluation before that day began")
	}
	return r.done(err, page, "Recorded that the company turned out %s.", label.Label)
}
