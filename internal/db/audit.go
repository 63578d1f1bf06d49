package db

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// Audit logs an action with a [DB.Change], such as "algorithm.activate" on "filings".
func (tx *Tx) Audit(action, subject string, details map[string]string) {
	tx.entries = append(tx.entries, AuditEntry{
		At: tx.Now, Actor: cleanText(tx.Actor), Action: action, Subject: cleanText(subject), Details: details,
	})
}

func (e AuditEntry) digest() string {
	e.Hash = ""
	text, _ := json.Marshal(e, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // every field can be written
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// Intact reports whether an entry still has its hash.
func (e AuditEntry) Intact() bool { return e.Hash == e.digest() }

func (tx *Tx) chainAudit() error {
	if len(tx.entries) == 0 {
		return nil
	}
	head, err := ReadAuditHead(tx.ctx, tx)
	if err != nil {
		return err
	}
	// Entries that were forged past the head must not stop all changes, such as revoking the forger's key.
	last, err := One[int64](tx.ctx, tx, "SELECT max(number) FROM audit_entries")
	if err != nil {
		return err
	}
	head.Number = max(head.Number, last)
	for _, entry := range tx.entries {
		entry.Number, entry.Previous = head.Number+1, head.Hash
		entry.Hash = entry.digest()
		head = AuditHead{Number: entry.Number, Hash: entry.Hash}
		if err := tx.Insert("audit_entries", entry); err != nil {
			return err
		}
	}
	if err := tx.Exec("DELETE FROM audit_head"); err != nil {
		return err
	}
	return tx.Insert("audit_head", head)
}

// ReadAuditHead gives the end of the chain. It is kept apart from the entries, so that the loss of the last shows.
func ReadAuditHead(ctx context.Context, q Querier) (AuditHead, error) {
	return One[AuditHead](ctx, q, "SELECT number, hash FROM audit_head ORDER BY number")
}

// AuditVerdict is the outcome of checking the whole chain.
type AuditVerdict struct {
	Intact  bool      `json:"intact"`
	Head    AuditHead `json:"head"`
	Problem string    `json:"problem,omitempty"` // names the first entry that is wrong
}

// VerifyAudit recomputes every hash, and makes sure that the log shows no entry that they leave out.
func (d *DB) VerifyAudit(ctx context.Context) (verdict AuditVerdict, err error) {
	var reached AuditHead
	var heads int
	err = d.Snapshot(ctx, func(tx *Tx) error {
		if verdict.Head, err = ReadAuditHead(ctx, tx); err != nil {
			return err
		}
		if heads, err = One[int](ctx, tx, "SELECT count(*) FROM audit_head"); err != nil {
			return err
		}
		return Each(ctx, tx, func(row auditRow) bool {
			verdict.Problem = reached.advance(row, verdict.Head)
			return verdict.Problem == ""
		}, "SELECT * FROM audit_entries ORDER BY number")
	})
	switch {
	case err != nil, verdict.Problem != "":
	case heads != 1:
		verdict.Problem = fmt.Sprintf("the end of the chain is recorded %d times, and not once", heads)
	case reached.Number < verdict.Head.Number:
		verdict.Problem = fmt.Sprintf("entry %d is missing", reached.Number+1)
	case reached != verdict.Head:
		verdict.Problem = fmt.Sprintf("entry %d was altered", reached.Number)
	default:
		verdict.Intact = true
	}
	return verdict, err
}

// auditRow leaves the details as text, since details that are not JSON are a finding and no error.
type auditRow struct {
	Details string
	AuditEntry
}

// advance moves on to an entry if that is the true successor, and otherwise says what is wrong.
func (h *AuditHead) advance(row auditRow, end AuditHead) (problem string) {
	entry := row.AuditEntry
	unreadable := json.Unmarshal([]byte(row.Details), &entry.Details) != nil
	switch next := h.Number + 1; {
	case next > end.Number:
		return fmt.Sprintf("entry %d is past the end of the chain", entry.Number)
	case entry.Number > next:
		return fmt.Sprintf("entry %d is missing", next)
	case unreadable, entry.Number != next, entry.Previous != h.Hash, entry.Hash != entry.digest():
		return fmt.Sprintf("entry %d was altered, or is out of its place", next)
	}
	*h = AuditHead{Number: entry.Number, Hash: entry.Hash}
	return ""
}
