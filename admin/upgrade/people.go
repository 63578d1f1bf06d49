package upgrade

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/internal/db"
)

func (u *upgrade) copyAccess(ctx context.Context, tx *db.Tx) error {
	passwords, err := all[string](ctx, u.old, "password")
	if err != nil {
		return err
	}
	// A name now means one person for ever, so those that were given up stay taken.
	err = u.old.eachAuditEntry(ctx, func(entry db.AuditEntry) error {
		if entry.Action != "user.delete" {
			return nil
		}
		return tx.Put("users", "name",
			access.Account{User: access.User{Name: entry.Subject, CreatedAt: entry.At}, DeletedAt: &entry.At})
	})
	if err != nil {
		return err
	}
	err = each(ctx, u.old, "user", func(name string, user *access.User) error {
		return tx.Put("users", "name", access.Account{User: *user, PasswordHash: passwords[name]})
	})
	if err != nil {
		return err
	}
	return each(ctx, u.old, "key hash", func(hash string, name *string) error {
		key, err := get[access.Key](ctx, u.old, "key", *name)
		if err != nil {
			return err
		}
		return tx.Insert("api_keys", access.StoredKey{Key: *key, Hash: hash})
	})
}

// people is the users there are now. Format 1 let one take the name of another who had been deleted.
type people map[string]access.User

// predates reports whether something of that time was a namesake's, and not the present user's.
func (p people) predates(name string, at time.Time) bool { return at.Before(p[name].CreatedAt) }

// nameAt gives a namesake a name that nobody can have, so that the present user cannot rewrite what they wrote.
func (p people) nameAt(name string, at time.Time) string {
	if p.predates(name, at) {
		return name + " (deleted)"
	}
	return name
}

type ballot struct{ comment, voter string }

func (o old) lastVotes(ctx context.Context) (map[ballot]time.Time, error) {
	voted := map[ballot]time.Time{}
	return voted, o.eachAuditEntry(ctx, func(entry db.AuditEntry) error {
		if entry.Action == "comment.vote" {
			voted[ballot{entry.Details["comment"], entry.Actor}] = entry.At
		}
		return nil
	})
}

func (u *upgrade) copyComments(ctx context.Context, tx *db.Tx) error {
	users, err := all[access.User](ctx, u.old, "user")
	if err != nil {
		return err
	}
	stored, err := all[comments.Comment](ctx, u.old, "thread")
	if err != nil {
		return err
	}
	copied := map[int]bool{0: true}
	byID := func(a, b comments.Comment) int { return a.ID - b.ID }
	voted, err := u.old.lastVotes(ctx)
	if err != nil {
		return err
	}
	for _, comment := range slices.SortedFunc(maps.Values(stored), byID) {
		if !copied[comment.Parent] {
			continue // its thread was being deleted
		}
		copied[comment.ID] = true
		comment.CreatedBy = people(users).nameAt(comment.CreatedBy, comment.CreatedAt)
		votes := map[string]int{}
		for voter, vote := range comment.Votes {
			votes[people(users).nameAt(voter, voted[ballot{strconv.Itoa(comment.ID), voter}])] = vote
		}
		comment.Votes = votes
		if err := insertComment(tx, comment); err != nil {
			return err
		}
	}
	counters, err := all[int](ctx, u.old, "counter")
	if err != nil {
		return err
	}
	if err := tx.Exec("INSERT INTO comment_counter VALUES ($1)", counters["comment"]); err != nil {
		return err
	}
	type receipt struct {
		Comment     int    `json:"comment"`
		Fingerprint string `json:"fingerprint"`
	}
	return each(ctx, u.old, "comment receipt", func(id string, row *receipt) error {
		return tx.Insert("comment_receipts", comments.Receipt{ID: id, CommentID: row.Comment, Fingerprint: row.Fingerprint})
	})
}

func insertComment(tx *db.Tx, comment comments.Comment) error {
	for voter, vote := range comment.Votes {
		if err := tx.Insert("comment_votes", comments.Vote{CommentID: comment.ID, Voter: voter, Vote: vote}); err != nil {
			return err
		}
	}
	return tx.Insert("comments", comment.Row)
}

type oldInbox struct {
	Last        int `json:"last"`
	ReadThrough int `json:"read_through"`
}

// oldMailing is a notice that had yet to reach its recipients.
type oldMailing struct {
	notifications.Notice
	To []string `json:"to"`
}

func (u *upgrade) copyNotifications(ctx context.Context, tx *db.Tx) error {
	users, err := all[access.User](ctx, u.old, "user")
	if err != nil {
		return err
	}
	inboxes, err := all[oldInbox](ctx, u.old, "inbox")
	if err != nil {
		return err
	}
	deliver := func(notification notifications.Notification) error {
		if _, exists := users[notification.Recipient]; !exists ||
			people(users).predates(notification.Recipient, notification.At) {
			return nil
		}
		return tx.Insert("notifications", notification)
	}
	err = each(ctx, u.old, "notification", func(id string, row *notifications.Notification) error {
		row.Recipient, _ = splitRowID(id)
		row.Read = row.Read || row.ID <= inboxes[row.Recipient].ReadThrough
		return deliver(*row)
	})
	if err != nil {
		return err
	}
	return each(ctx, u.old, "mailing", func(_ string, mailing *oldMailing) error {
		for _, user := range mailing.To {
			inboxes[user] = oldInbox{Last: inboxes[user].Last + 1}
			notification := notifications.Notification{Recipient: user, ID: inboxes[user].Last, Notice: mailing.Notice}
			if err := deliver(notification); err != nil {
				return err
			}
		}
		return nil
	})
}
