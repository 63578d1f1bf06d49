package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/db"
)

// AuditEntry is one admin action. Its hash covers all its other fields, and so every entry before it.
// It holds no company data, because it can never be erased.
type AuditEntry struct {
	Number   int64             `json:"number"`
	At       time.Time         `json:"at"`
	Actor    string            `json:"actor"`
	Action   string            `json:"action"`
	Subject  string            `json:"subject"`
	Details  map[string]string `json:"details,omitempty"`
	Previous string            `json:"previous"`
	Hash     string            `json:"hash,omitempty"`
}

// AuditHead is the end of the chain. A copy kept elsewhere shows later that the chain was not rewritten whole.
type AuditHead struct {
	Number int64  `json:"number"`
	Hash   string `json:"hash"`
}

// Audit logs an action with the change, such as "algorithm.activate" on "filings".
func (tx *Tx) Audit(action, subject string, details map[string]string) {
	tx.entries = append(tx.entries, AuditEntry{At: tx.Now, Actor: tx.Actor, Action: action, Subject: subject, Details: details})
}

func (e AuditEntry) encode() []byte {
	return must(json.Marshal(e, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)))
}

func (e AuditEntry) digest() string {
	e.Hash = ""
	sum := sha256.Sum256(e.encode())
	return hex.EncodeToString(sum[:])
}

func (s *Store) chainAudit(ctx context.Context, tx *Tx) error {
	if len(tx.entries) == 0 {
		return nil
	}
	head, err := s.auditHead(ctx)
	if err != nil {
		return err
	}
	for _, entry := range tx.entries {
		entry.Number, entry.Previous = head.Number+1, head.Hash
		entry.Hash = entry.digest()
		head = AuditHead{Number: entry.Number, Hash: entry.Hash}
		tx.write("RPUSH", auditKey(), entry.encode())
	}
	tx.write("SET", auditHeadKey(), must(json.Marshal(head)))
	return nil
}

func (s *Store) auditHead(ctx context.Context) (AuditHead, error) {
	return auditHeadIn(s.redis.Get(ctx, auditHeadKey()))
}

func auditHeadIn(reply *redis.StringCmd) (head AuditHead, err error) {
	text, err := reply.Bytes()
	if errors.Is(err, redis.Nil) {
		return head, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &head)
	}
	return head, err
}

// AuditLog reads entries, newest first.
func (s *Store) AuditLog(ctx context.Context, paging db.Paging) (db.Page[AuditEntry], error) {
	end, err := s.redis.LLen(ctx, auditKey()).Result()
	if err != nil || end == 0 {
		return db.Page[AuditEntry]{}, err
	}
	if paging.Cursor != "" {
		if end, err = strconv.ParseInt(paging.Cursor, 10, 64); err != nil || end < 1 {
			return db.Page[AuditEntry]{}, db.ErrBadCursor
		}
	}
	start := max(0, end-int64(paging.Size()))
	lines, err := s.redis.LRange(ctx, auditKey(), start, end-1).Result()
	if err != nil {
		return db.Page[AuditEntry]{}, err
	}
	slices.Reverse(lines)
	page := db.Page[string]{Items: lines}
	if start > 0 {
		page.Next = new(strconv.FormatInt(start, 10))
	}
	return db.MapPage(page, func(line *string) (entry AuditEntry, err error) {
		err = json.Unmarshal([]byte(*line), &entry)
		return entry, err
	})
}

// AuditVerdict is the outcome of checking the whole chain.
type AuditVerdict struct {
	Intact  bool      `json:"intact"`
	Head    AuditHead `json:"head"`
	Problem string    `json:"problem,omitempty"` // names the first entry that is wrong
}

// VerifyAudit recomputes every hash, and makes sure that the log shows no entry that they leave out.
func (s *Store) VerifyAudit(ctx context.Context) (AuditVerdict, error) {
	pipe := s.redis.TxPipeline()
	length, stored := pipe.LLen(ctx, auditKey()), pipe.Get(ctx, auditHeadKey())
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return AuditVerdict{}, err
	}
	head, err := auditHeadIn(stored)
	verdict := AuditVerdict{Head: head}
	var reached AuditHead
	for err == nil && reached.Number < head.Number {
		var lines []string
		lines, err = s.redis.LRange(ctx, auditKey(), reached.Number, min(reached.Number+db.MaxPageSize, head.Number)-1).Result()
		if len(lines) == 0 {
			verdict.Problem = fmt.Sprintf("entry %d is missing", reached.Number+1)
			return verdict, err
		}
		for _, line := range lines {
			if !reached.advance(line) {
				verdict.Problem = fmt.Sprintf("entry %d was altered, or is out of its place", reached.Number+1)
				return verdict, nil
			}
		}
	}
	switch {
	case reached != head:
		verdict.Problem = fmt.Sprintf("entry %d was altered", head.Number)
	case length.Val() > head.Number:
		verdict.Problem = fmt.Sprintf("entry %d is past the end of the chain", head.Number+1)
	default:
		verdict.Intact = true
	}
	return verdict, err
}

// advance moves on to the entry in line, if that is the true successor.
func (h *AuditHead) advance(line string) bool {
	var entry AuditEntry
	if json.Unmarshal([]byte(line), &entry, json.RejectUnknownMembers(true)) != nil ||
		entry.Number != h.Number+1 || entry.Previous != h.Hash || entry.Hash != entry.digest() {
		return false
	}
	*h = AuditHead{Number: entry.Number, Hash: entry.Hash}
	return true
}
