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
	text, err := r.JSON()
	if err != nil {
		return nil, err
	}
	var heading struct {
		score.Evaluation
		Runs stop `json:"runs"`
	}
	if err := json.Unmarshal(text, &heading, trusted); !errors.Is(err, errStopped) {
		return nil, errors.Join(fmt.Errorf("evaluation %s is damaged", r.ID), err)
	}
	return &heading.Evaluation, nil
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
