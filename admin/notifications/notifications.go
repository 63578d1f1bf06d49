// Package notifications is each person's inbox. Other features fill it with [Notify], in the change that they tell of,
// and only its owner can read it.
package notifications

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// NoticeKind is what a person is told of.
type NoticeKind string

// The kinds of notice.
const (
	ReviewRequested NoticeKind = "review_requested"
	VersionApproved NoticeKind = "approved"
	Commented       NoticeKind = "commented" // on the person's version
	Replied         NoticeKind = "replied"
	VotedUp         NoticeKind = "voted_up"
	VotedDown       NoticeKind = "voted_down"
	ListHeld        NoticeKind = "list_held" // the name and version are a list's

	RetirementRequested NoticeKind = "retirement_requested"
	Retired             NoticeKind = "retired" // as the person had asked
)

// Kinds is every kind of notice.
var Kinds = []NoticeKind{
	ReviewRequested, VersionApproved, Commented, Replied, VotedUp, VotedDown, ListHeld, RetirementRequested, Retired,
}

// Notice says that someone did something about a version. It copies no text, so a deleted comment leaves none behind.
type Notice struct {
	Kind    NoticeKind `json:"kind"`
	Actor   string     `json:"actor"`
	At      time.Time  `json:"at"`
	Name    string     `json:"name"`
	Version int        `json:"version"`
	Case    int        `json:"case_id,omitzero" db:"case_id"` // in place of the name and version
	Comment int        `json:"comment,omitzero" db:"comment_id"`
}

// Notification is a notice in one person's inbox, and a row of the table notifications.
type Notification struct {
	Recipient string `json:"-"`
	ID        int    `json:"id"` // counts from 1 in each inbox
	Notice
	Read bool `json:"read" db:"is_read"`
}

// Notify puts a notice in people's inboxes, with the actor and the time of the [db.DB.Change] that it is called in.
// Nobody is told of their own doing, except of a list that is held back: a script may have used their key.
func Notify(ctx context.Context, tx *db.Tx, notice Notice, to ...string) error {
	notice.Actor, notice.At = tx.Actor, tx.Now
	for _, user := range slices.Compact(slices.Sorted(slices.Values(to))) {
		if user == tx.Actor && notice.Kind != ListHeld {
			continue
		}
		last, err := db.One[int](ctx, tx, "SELECT max(id) FROM notifications WHERE recipient = $1", user)
		if err != nil {
			return err
		}
		if err := tx.Insert("notifications", Notification{Recipient: user, ID: last + 1, Notice: notice}); err != nil {
			return err
		}
	}
	return nil
}

// NotifyOnce is [Notify] for what can be done to a comment over and over, such as a vote that is taken back and cast
// again. It tells nothing that this person has been told of this actor before.
func NotifyOnce(ctx context.Context, tx *db.Tx, notice Notice, to string) error {
	told, err := db.One[int](ctx, tx,
		"SELECT count(*) FROM notifications WHERE recipient = $1 AND comment_id = $2 AND kind = $3 AND actor = $4",
		to, notice.Comment, notice.Kind, tx.Actor)
	if err != nil || told > 0 {
		return err
	}
	return Notify(ctx, tx, notice, to)
}

// Notifications reads and marks the caller's own inbox.
type Notifications struct{ db *db.DB }

// New sets up the inboxes.
func New(q *queue.Queue) *Notifications { return &Notifications{db: q.DB} }

// NotificationPage is some of a person's notifications, and the count of all that are unread.
type NotificationPage struct {
	db.Page[Notification]
	Unread int `json:"unread"`
}

// List gives the caller's notifications, newest first.
func (n *Notifications) List(ctx context.Context, who auth.Identity, paging db.Paging) (NotificationPage, error) {
	before, err := paging.Before()
	if err != nil {
		return NotificationPage{}, err
	}
	var inbox NotificationPage
	err = n.db.Snapshot(ctx, func(tx *db.Tx) (err error) {
		if inbox.Unread, err = countUnread(ctx, tx, who); err != nil {
			return err
		}
		cursor := func(item *Notification) string { return strconv.Itoa(item.ID) }
		inbox.Page, err = db.PageOf(ctx, tx, paging, cursor,
			"SELECT * FROM notifications WHERE recipient = $1 AND id < $2 ORDER BY id DESC", who.Actor(), before)
		return err
	})
	return inbox, err
}

// Unread counts the caller's unread notifications.
func (n *Notifications) Unread(ctx context.Context, who auth.Identity) (int, error) {
	return countUnread(ctx, n.db, who)
}

func countUnread(ctx context.Context, q db.Querier, who auth.Identity) (int, error) {
	return db.One[int](ctx, q, "SELECT count(*) FROM notifications WHERE recipient = $1 AND is_read = 0", who.Actor())
}

// MarkRead marks one of the caller's notifications as read.
func (n *Notifications) MarkRead(ctx context.Context, who auth.Identity, id int) error {
	return n.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		found, err := tx.Count("UPDATE notifications SET is_read = 1 WHERE recipient = $1 AND id = $2", tx.Actor, id)
		if err == nil && found == 0 {
			return fault.NotFound.Errorf("%q has no notification %d", tx.Actor, id)
		}
		return err
	})
}

// MarkAllRead marks all of the caller's notifications as read.
func (n *Notifications) MarkAllRead(ctx context.Context, who auth.Identity) error {
	return n.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		return tx.Exec("UPDATE notifications SET is_read = 1 WHERE recipient = $1 AND is_read = 0", tx.Actor)
	})
}
