package webhooks

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

const (
	timeout = 15 * time.Second

	// replyBytes is as much of a reply as is worth reading to keep its connection.
	replyBytes = 64 << 10
)

// newSecret makes a signing secret in the form that the Standard Webhooks libraries take.
func newSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

func newClient() *http.Client {
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: atOnce, IdleConnTimeout: time.Minute,
		},
	}
}

func (c *courier) post(ctx context.Context, receiver *Receiver, e event) (attempt Attempt, hold Hold) {
	attempt.At = score.Now()
	request, err := newRequest(ctx, receiver, e, attempt.At)
	if err != nil {
		attempt.Error = "the evaluation cannot be read"
		return attempt, hold
	}
	if response, err := c.client.Do(request); err != nil {
		attempt.Error = describe(err)
	} else {
		attempt.Status, hold = response.StatusCode, holdAskedBy(response, score.Now())
		_, _ = io.CopyN(io.Discard, response.Body, replyBytes)
		_ = response.Body.Close()
	}
	attempt.DurationMS = score.Milliseconds(time.Since(attempt.At))
	return attempt, hold
}

func newRequest(ctx context.Context, receiver *Receiver, e event, now time.Time) (*http.Request, error) {
	body, err := e.body()
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(receiver.Secret)
	if err != nil {
		return nil, err
	}
	id := e.id.String()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, receiver.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "assay")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

func eventOf(rec *record.Record) ([]byte, error) {
	if rec == nil {
		return nil, errors.New("the evaluation is gone")
	}
	evaluation, err := rec.Evaluation()
	if err != nil {
		return nil, err
	}
	text, err := evaluation.JSON()
	const event = `{"type":"evaluation.finished","timestamp":%q,"data":%s}`
	return fmt.Appendf(nil, event, evaluation.FinishedAt.Format(time.RFC3339Nano), []byte(text)), err
}

// describe words a failure without the URL, and without anything that the receiver sent.
func describe(err error) string {
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "no answer within " + timeout.String()
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return score.ValidText(failure.Error())
	}
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return score.ValidText(failure.Error())
	}
	return "the receiver closed the connection, or did not answer in the protocol of its URL"
}
