package admin

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Notifications is each person's inbox. Only its owner can read one.
type Notifications struct{ services }

const notifyKind = "notify"

// notify queues a notice with the change that it tells of. Nobody is told of their own doing.
func (s services) notify(tx *store.Tx, notice store.Notice, to ...string) {
	to = slices.DeleteFunc(slices.Clone(to), func(user string) bool { return user == tx.Actor })
	if len(to) == 0 {
		return
	}
	notice.Actor, notice.At = tx.Actor, tx.Now
	job := queue.BackgroundJob(notifyKind, "")
	s.store.Mailings().Put(tx, job.ID, &store.Mailing{Notice: notice, To: to})
	tx.AddJob(job)
}

// deliver removes the mailing in the change that delivers it, so a job that runs twice delivers once.
func (n Notifications) deliver(ctx context.Context, job *store.Job) error {
	return n.queue.Change(ctx, systemActor, func(tx *store.Tx) error {
		mailing, err := n.store.Mailings().Find(ctx, job.ID)
		if err != nil || mailing == nil {
			return err
		}
		for _, user := range mailing.To {
			inbox, err := n.inbox(ctx, user)
			if err != nil {
				return err
			}
			inbox.Last, inbox.Unread = inbox.Last+1, inbox.Unread+1
			n.store.Notifications().Put(tx, store.RowID(user, inbox.Last), &store.Notification{ID: inbox.Last, Notice: mailing.Notice})
			n.store.Inboxes().Put(tx, user, inbox)
		}
		n.store.Mailings().Delete(tx, job.ID)
		return nil
	})
}

func (n Notifications) inbox(ctx context.Context, user string) (*store.Inbox, error) {
	inbox, err := n.store.Inboxes().Find(ctx, user)
	return cmp.Or(inbox, new(store.Inbox)), err
}

// NotificationPage is some of a person's notifications, and the count of all that are unread.
type NotificationPage struct {
	db.Page[store.Notification]
	Unread int `json:"unread"`
}

// List gives the caller's notifications, newest first.
func (n Notifications) List(ctx context.Context, who auth.Identity, paging db.Paging) (NotificationPage, error) {
	page, pageErr := n.store.Notifications().Page(ctx, store.Rows{Prefix: store.RowsOf(who.Actor()), Backward: true, Paging: paging})
	inbox, inboxErr := n.inbox(ctx, who.Actor())
	for i := range page.Items {
		item := &page.Items[i]
		item.Read = item.Read || item.ID <= inbox.ReadThrough
	}
	return NotificationPage{page, inbox.Unread}, cmp.Or(pageErr, inboxErr)
}

// Unread counts the caller's unread notifications, in one small read.
func (n Notifications) Unread(ctx context.Context, who auth.Identity) (int, error) {
	inbox, err := n.inbox(ctx, who.Actor())
	return inbox.Unread, err
}

// MarkRead marks one of the caller's notifications as read.
func (n Notifications) MarkRead(ctx context.Context, who auth.Identity, id int) error {
	return n.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		row := store.RowID(tx.Actor, id)
		notification, notificationErr := n.store.Notifications().Get(ctx, row)
		inbox, inboxErr := n.inbox(ctx, tx.Actor)
		if err := cmp.Or(notificationErr, inboxErr); err != nil || notification.Read || id <= inbox.ReadThrough {
			return err
		}
		notification.Read, inbox.Unread = true, inbox.Unread-1
		n.store.Notifications().Put(tx, row, notification)
		n.store.Inboxes().Put(tx, tx.Actor, inbox)
		return nil
	})
}

// MarkAllRead marks all of the caller's notifications as read.
func (n Notifications) MarkAllRead(ctx context.Context, who auth.Identity) error {
	return n.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		inbox, err := n.inbox(ctx, tx.Actor)
		if inbox.Unread > 0 {
			inbox.ReadThrough, inbox.Unread = inbox.Last, 0
			n.store.Inboxes().Put(tx, tx.Actor, inbox)
		}
		return err
	})
}
