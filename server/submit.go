package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

type submitOptions struct {
	Wait           time.Duration `query:"wait" doc:"How long to wait for the results, such as 5s; at most a minute."`
	IdempotencyKey string        `header:"Idempotency-Key" doc:"The same key and body give the same evaluations."`
}

func (o submitOptions) idempotency(who auth.Identity, body []byte) *store.Idempotency {
	if o.IdempotencyKey == "" {
		return nil
	}
	return store.NewIdempotency(who.Actor(), o.IdempotencyKey, body)
}

// status is 200 only for a caller who asked to wait, so that one who did not always meets the same status.
func (o submitOptions) status(receipt *queue.Receipt) int {
	if o.Wait > 0 && receipt.Finished {
		return fiber.StatusOK
	}
	return fiber.StatusAccepted
}

// companyList is a JSON list of companies, left as it came.
type companyList []byte

type submitInput struct {
	submitOptions
	Companies companyList `body:"application/json"`
}

func (s *Server) submit(_ context.Context, who auth.Identity, in submitInput) (reply[[]score.Evaluation], error) {
	var out reply[[]score.Evaluation]
	companies, err := in.Companies.parse()
	if err != nil {
		return out, err
	}
	receipt, err := s.queue.Submit(s.stopping, queue.Submission{Companies: companies, Idempotency: in.idempotency(who, in.Companies), Wait: in.Wait})
	if err == nil {
		out.status, out.list = in.status(receipt), receipt.Evaluations
	}
	return out, err
}

type retryInput struct {
	evaluationID
	submitOptions
}

func (s *Server) retry(_ context.Context, who auth.Identity, in retryInput) (reply[score.Evaluation], error) {
	receipt, err := s.queue.Retry(s.stopping, in.ID, in.idempotency(who, []byte(in.ID)), in.Wait)
	if err != nil {
		return reply[score.Evaluation]{}, err
	}
	return reply[score.Evaluation]{status: in.status(receipt), json: receipt.Evaluations[0]}, nil
}

func (list companyList) parse() ([]*score.Company, error) {
	// ParseCompany finds duplicate names, and can say in which company.
	in := jsontext.NewDecoder(bytes.NewBuffer(list), jsontext.AllowDuplicateNames(true))
	if token, err := in.ReadToken(); err != nil {
		return nil, malformed(err)
	} else if token.Kind() != '[' {
		return nil, score.Invalid("", "the body must be a JSON list of companies: put [ and ] around a single one")
	}
	var companies []*score.Company
	var faults score.Diagnostics
	for in.PeekKind() != ']' {
		text, err := in.ReadValue()
		if err != nil {
			return nil, malformed(err)
		}
		if len(companies) == queue.MaxSubmission {
			return nil, fault.TooLarge.Errorf("one request may hold at most %d companies", queue.MaxSubmission)
		}
		end := int(in.InputOffset())
		company, err := score.ParseCompany(list[end-len(text) : end])
		if err != nil {
			for _, cause := range score.DiagnosticsOf(err) {
				faults.Add(strings.TrimSuffix(fmt.Sprintf("[%d].%s", len(companies), cause.Field), "."), "%s", cause.Message)
			}
		}
		companies = append(companies, company)
	}
	if _, err := in.ReadToken(); err != nil {
		return nil, malformed(err)
	}
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fault.Malformed.Errorf("the body goes on after the list of companies")
	}
	return companies, faults.Err()
}
