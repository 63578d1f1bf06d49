package store

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// Heading decodes the fields that stand before an evaluation's runs, for a fraction of the cost of them all.
// The time of erasure is not among them: see [SubjectOf].
func (r Record) Heading() (*score.Evaluation, error) {
	var heading struct {
		score.Evaluation
		Runs stop `json:"runs"`
	}
	return &heading.Evaluation, r.decodeHeading(&heading)
}

// Summary is [Record.Heading] with the subject in place of the snapshot. The subject is nil once erased.
func (r Record) Summary() (*score.Evaluation, *Subject, error) {
	var summary struct {
		score.Evaluation
		Subject *Subject `json:"company"`
		Runs    stop     `json:"runs"`
	}
	err := r.decodeHeading(&summary)
	return &summary.Evaluation, summary.Subject, err
}

func (r Record) decodeHeading(target any) error {
	if err := r.decode(target); !errors.Is(err, errStopped) {
		return errors.Join(fmt.Errorf("evaluation %s is damaged", r.ID), err)
	}
	return nil
}

// stop ends decoding at its field.
type stop struct{}

var errStopped = errors.New("stopped")

func (*stop) UnmarshalJSONFrom(*jsontext.Decoder) error { return errStopped }

// Subject is the company that an evaluation is about.
type Subject struct {
	Name       string `json:"name"`
	NationalID string `json:"national_id"`
	Country    string `json:"country,omitempty"`
}

// SubjectOf gives nil for an erased evaluation.
func SubjectOf(evaluation *score.Evaluation) (subject *Subject, err error) {
	err = json.Unmarshal(evaluation.Company, &subject, trusted)
	return subject, err
}

// Key identifies the company.
func (s *Subject) Key() score.CompanyKey { return score.KeyOf(s.Country, s.NationalID) }
