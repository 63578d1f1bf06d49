package console

import (
	"fmt"
	"html/template"
	"math"
	"strings"
)

// chart is drawn in percentages of its box, so that it fits any width and its text keeps its size.
type chart struct {
	Name   string // for those who cannot see it
	Rules  []tick
	Ticks  []tick
	Bars   []column
	Points []point
}

type tick struct {
	At            share
	Label, Anchor string
}

type column struct {
	X, Width, BarX, BarWidth share
	Title                    string
	Parts                    []slab
}

type slab struct {
	Y, Height share
	Tone      string
}

// point is joined to the one before it.
type point struct {
	X, Y, FromX, FromY share
	Title, Tone, Link  string
}

// share is a fraction of the chart's width or height.
type share float64

func (s share) String() string { return fmt.Sprintf("%.2f%%", 100*float64(s)) }

// scale rules the chart at round values that span low to high, and gives the height of a value.
func (c *chart) scale(low, high float64, label func(any) string) func(float64) share {
	high = max(high, low+2)
	step := math.Pow(10, math.Floor(math.Log10((high-low)/2)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 4 {
			step *= factor
		}
	}
	low, high = math.Floor(low/step)*step, math.Ceil(high/step)*step
	y := func(value float64) share { return share((high - value) / (high - low)) }
	for value := low; value <= high; value += step {
		c.Rules = append(c.Rules, tick{At: y(value), Label: label(value)})
	}
	return y
}

// stack is one bar: a value for each tone of its chart.
type stack struct {
	Label, Title string
	Values       []int64
}

// barChart has a bar for each time.
func barChart(name string, tones []string, stacks []stack) chart {
	drawn, last := stackedChart(name, tones, stacks), len(stacks)-1
	for i, stack := range stacks {
		drawn.Bars[i].Title = stack.Label + " UTC: " + stack.Title
	}
	drawn.Ticks = []tick{
		{0, stacks[0].Label, "start"}, {0.5, stacks[last/2].Label, "middle"}, {1, stacks[last].Label + " UTC", "end"},
	}
	return drawn
}

// stackedChart leaves the ticks to its caller.
func stackedChart(name string, tones []string, stacks []stack) chart {
	var highest int64
	for _, stack := range stacks {
		highest = max(highest, sum(stack.Values))
	}
	drawn := chart{Name: name}
	y, width := drawn.scale(0, float64(highest), brief), 1/share(len(stacks))
	for i, stack := range stacks {
		x := share(i) * width
		bar := column{X: x, Width: width, BarX: x + width*0.15, BarWidth: width * 0.7, Title: stack.Title}
		for j, value := range stack.Values {
			if top := y(float64(sum(stack.Values[:j+1]))); value > 0 {
				height := max(1-y(float64(value)), 0.01) // a few among many must still show
				bar.Parts = append(bar.Parts, slab{min(top, 1-height), height, tones[j]})
			}
		}
		drawn.Bars = append(drawn.Bars, bar)
	}
	return drawn
}

func sum(values []int64) (total int64) {
	for _, value := range values {
		total += value
	}
	return total
}

// brief fits a count beside an axis.
func brief(n any) string {
	switch value := float(n); {
	case value >= 1e6:
		return number(value/1e6) + "M"
	case value >= 1e4:
		return number(value/1e3) + "k"
	}
	return count(n)
}

// meter is a thin bar of parts of a total, given as pairs of tone and amount. A part with no tone is a gap.
func meter(total any, parts ...any) template.HTML {
	var svg strings.Builder
	var x share
	for i := 0; i < len(parts) && float(total) > 0; i += 2 {
		width := share(float(parts[i+1]) / float(total))
		if tone := fmt.Sprint(parts[i]); tone != "" && width > 0 {
			shown := max(width, 0.005)
			fmt.Fprintf(&svg, `<rect class="%s" x="%s" width="%s" height="100%%"/>`, template.HTMLEscapeString(tone),
				min(x, 1-shown), shown)
		}
		x += width
	}
	return template.HTML(`<svg class="meter" aria-hidden="true">` + svg.String() + `</svg>`)
}
