package webhooks

import (
	"net/http"
	"testing"
	"time"
)

func TestADeliveryBacksOffForDaysAndIsThenAbandoned(t *testing.T) {
	start := time.Now()
	d, at, delay := delivery{}, start, time.Duration(0)
	for {
		attempt := conclude(d, Attempt{At: at, Status: http.StatusBadGateway})
		if attempt.Outcome == Abandoned {
			break
		}
		if want := min(max(2*delay, time.Second), time.Hour); attempt.RetryAt.Sub(at) != want {
			t.Fatalf("attempt %d waits %s, want %s", attempt.Number, attempt.RetryAt.Sub(at), want)
		}
		d, at, delay = delivery{Failures: attempt.Number, FailingSince: attempt.failingSince}, attempt.RetryAt, attempt.RetryAt.Sub(at)
	}
	if tried := at.Sub(start); tried < 72*time.Hour || tried > 73*time.Hour {
		t.Errorf("abandoned after %s", tried)
	}
}

func TestAProbeEndsTheWaitOfRetriesOnlyIfItSucceeds(t *testing.T) {
	var p pace
	now := time.Now()
	early := func() int {
		if wanted := p.wanted(now); wanted.dueBy.After(now.Add(longestDelay)) {
			return wanted.retries
		}
		return 0
	}
	for range 100_000 {
		p.note(Attempt{Number: 20, Outcome: Retrying}, now)
	}
	if !p.resting(now.Add(longestRest-time.Millisecond)) || p.resting(now.Add(longestRest)) {
		t.Errorf("it rests for %s", p.restUntil.Sub(now))
	}
	if first, second := early(), early(); first != 1 || second != 0 {
		t.Errorf("%d and then %d retries go early, want one probe", first, second)
	}
	if p.note(Attempt{Number: 1, Outcome: Delivered}, now); early() != 0 || p.resting(now) {
		t.Error("a new event's success should end the rest, and says nothing of the rejected ones")
	}
	if now = now.Add(probeEvery); early() != 1 {
		t.Error("there is no next probe")
	}
	if p.note(Attempt{Number: 21, Outcome: Delivered}, now); early() != retriesAtOnce {
		t.Error("retries still wait after the outage")
	}
	if p.note(Attempt{Number: 21, Outcome: Retrying}, now); early() != 0 {
		t.Error("a rejected event is retried without pause")
	}
}
