package labels

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
)

// Scope chooses the evaluations of a report.
type Scope struct {
	Policy string    `query:"policy" doc:"default, unless told."`
	From   time.Time `query:"from" doc:"Only evaluations created at or after this date or time."`
	To     time.Time `query:"to" doc:"Only evaluations created before this date or time."`
}

// Quality is how the decisions that were made compare with what happened.
type Quality struct {
	Policy   string   `json:"policy"`
	Policies []string `json:"policies"` // all that have labels
	Bad      int      `json:"bad"`
	Good     int      `json:"good"`

	Decisions  Performance        `json:"decisions"` // any but approve is flagged
	Undecided  int                `json:"undecided"` // labelled, and evaluated while no policy was live
	Algorithms []AlgorithmQuality `json:"algorithms"`
	Score      ScoreQuality       `json:"score"`
}

// Performance is that of an algorithm or a policy.
type Performance struct {
	Counts
	Reviewed   int `json:"reviewed"`   // evaluations that it flagged and an analyst then decided, labelled or not
	Overturned int `json:"overturned"` // those of them that the analyst approved
}

// AlgorithmQuality covers the companies on which an algorithm ran, in any version. A negative result is flagged.
type AlgorithmQuality struct {
	Name string `json:"name"`
	Performance
	CaughtAlone int `json:"caught_alone"` // bad, and negative in no other algorithm
	Failed      int `json:"failed"`       // of the missed and the passed, those whose run failed or timed out
}

func (p *Performance) review(analyst score.Decision, evaluations int) {
	if p.Reviewed += evaluations; analyst == score.Approve {
		p.Overturned += evaluations
	}
}

// group is evaluations that came out alike, and then fared alike.
type group struct {
	Decision   score.Decision
	Results    map[string]string // the first letter of each algorithm's verdict
	TrustScore float64
	Label      Outcome
	Analyst    score.Decision
	Size       int
}

const negative = "n"

// Quality reads the columns beside the records and decodes none, so its time follows the labels and not the history.
func (l *Labels) Quality(ctx context.Context, scope Scope) (*Quality, error) {
	if !scope.To.IsZero() && !scope.From.Before(scope.To) {
		return nil, score.Invalid("to", "must be after from")
	}
	report := report{
		Quality:    &Quality{Policy: cmp.Or(scope.Policy, score.DefaultPolicy)},
		algorithms: map[string]*AlgorithmQuality{}, scores: map[float64]*Band{},
	}
	var args db.Args
	within := " AND r.policy = " + args.Add(report.Policy)
	if !scope.From.IsZero() {
		within += " AND r.created_at >= " + args.Add(scope.From)
	}
	if !scope.To.IsZero() {
		within += " AND r.created_at < " + args.Add(scope.To)
	}
	// CROSS JOIN keeps SQLite from starting at the evaluations, which are far more.
	err := l.db.Snapshot(ctx, func(tx *db.Tx) (err error) {
		report.Policies, err = db.All[string](ctx, tx, "SELECT DISTINCT policy FROM labels ORDER BY policy")
		if err != nil {
			return err
		}
		err = db.Each(ctx, tx, report.addLabelled, `SELECT r.decision, r.results, r.trust_score, l.label, count(*) AS size
			FROM labels l CROSS JOIN evaluation_records r WHERE r.id = l.evaluation`+within+" GROUP BY 1, 2, 3, 4", args...)
		if err != nil {
			return err
		}
		return db.Each(ctx, tx, report.addReviewed, `SELECT r.decision, r.results, e.decision AS analyst, count(*) AS size
			FROM (`+lastResolutions+`) e CROSS JOIN evaluation_records r WHERE r.id = e.evaluation`+within+
			" GROUP BY 1, 2, 3", args...)
	})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(report.algorithms)) {
		report.Algorithms = append(report.Algorithms, *report.algorithms[name])
	}
	report.Score = measure(report.scores)
	return report.Quality, nil
}

// lastResolutions is the analysts' last word on each evaluation.
const lastResolutions = `SELECT evaluation, decision FROM (
	SELECT evaluation, decision, row_number() OVER (PARTITION BY evaluation ORDER BY at DESC, number DESC) AS recency
	FROM case_events WHERE kind = 'resolved' AND actor <> 'policy') resolutions WHERE recency = 1`

// report is a [Quality] that is being added up.
type report struct {
	*Quality
	algorithms map[string]*AlgorithmQuality
	scores     map[float64]*Band
}

func (r report) algorithm(name string) *AlgorithmQuality {
	if r.algorithms[name] == nil {
		r.algorithms[name] = &AlgorithmQuality{Name: name}
	}
	return r.algorithms[name]
}

func (r report) addLabelled(g group) bool {
	if r.scores[g.TrustScore] == nil {
		r.scores[g.TrustScore] = &Band{From: g.TrustScore, To: g.TrustScore}
	}
	if band := r.scores[g.TrustScore]; g.Label == Bad {
		r.Bad, band.Bad = r.Bad+g.Size, band.Bad+g.Size
	} else {
		r.Good, band.Good = r.Good+g.Size, band.Good+g.Size
	}
	if g.Decision == "" {
		r.Undecided += g.Size
	} else {
		r.Decisions.Add(g.Label, g.Decision != score.Approve, g.Size)
	}
	var flaggers []*AlgorithmQuality
	for name, result := range g.Results {
		algorithm := r.algorithm(name)
		algorithm.Add(g.Label, result == negative, g.Size)
		switch result {
		case negative:
			flaggers = append(flaggers, algorithm)
		case "f", "t":
			algorithm.Failed += g.Size
		}
	}
	if len(flaggers) == 1 && g.Label == Bad {
		flaggers[0].CaughtAlone += g.Size
	}
	return true
}

func (r report) addReviewed(g group) bool {
	if g.Decision.Stricter(score.Approve) {
		r.Decisions.review(g.Analyst, g.Size)
	}
	for name, result := range g.Results {
		if result == negative {
			r.algorithm(name).review(g.Analyst, g.Size)
		}
	}
	return true
}
