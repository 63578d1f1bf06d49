package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/redis/go-redis/v9"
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
