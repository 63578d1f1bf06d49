package server

import (
	"context"
	"errors"
	"time"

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
	underPolicy
	Companies companyList `body:"application/json"`
}

func (s *Server) submit(_ context.Context, who auth.Identity, in submitInput) (reply[[]score.Evaluation], error) {
	var out reply[[]score.Evaluation]
	companies, err := in.Companies.parse()
	if err != nil {
		return out, err
	}
	receipt, err := s.queue.Submit(s.stopping, queue.Submission{
		Companies: companies, Policy: in.Policy, By: who.Actor(), Idempotency: in.idempotency(who, in.Companies),
		Wait: in.Wait, TakesRecords: true,
	})
	if err == nil {
		out.status, out.write = in.status(receipt), listOf(receipt.Evaluations)
		if receipt.Records != nil {
			out.stream = streamOf(receipt.Records)
		}
	}
	return out, err
}

type retryInput struct {
	evaluationID
	submitOptions
}

func (s *Server) retry(_ context.Context, who auth.Identity, in retryInput) (reply[score.Evaluation], error) {
	receipt, err := s.queue.Retry(s.stopping, in.ID, who.Actor(), in.idempotency(who, []byte(in.ID)), in.Wait)
	if err != nil {
		return reply[score.Evaluation]{}, err
	}
	return reply[score.Evaluation]{status: in.status(receipt), write: receipt.Evaluations[0].AppendJSON}, nil
}

func (list companyList) parse() ([]*score.Company, error) {
	var companies []*score.Company
	var faults score.Diagnostics
	for company, err := range score.ParseCompanies(withoutBOM(list)) {
		switch own, isOwn := errors.AsType[score.Diagnostics](err); {
		case errors.Is(err, score.ErrNoList):
			return nil, score.Invalid("", "the body must be a JSON list of companies: put [ and ] around a single one")
		case isOwn:
			for _, cause := range own {
				faults.Add(cause.Field, "%s", cause.Message)
			}
		case err != nil:
			return nil, malformed(err)
		}
		if companies = append(companies, company); len(companies) > queue.MaxSubmission {
			return nil, fault.TooLarge.Errorf("one request may hold at most %d companies", queue.MaxSubmission)
		}
	}
	return companies, faults.Err()
}
