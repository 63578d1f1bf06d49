package store

import "time"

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
)

// Notice says that someone did something about a version. It copies no text, so a deleted comment leaves none behind.
type Notice struct {
	Kind    NoticeKind `json:"kind"`
	Actor   string     `json:"actor"`
	At      time.Time  `json:"at"`
	Name    string     `json:"name"`
	Version int        `json:"version"`
	Comment int        `json:"comment,omitzero"`
}

// Notification is a notice in one person's inbox.
type Notification struct {
	ID int `json:"id"` // counts from 1 in each inbox
	Notice
	Read bool `json:"read"`
}

// Inbox sums up a person's notifications, so that neither counting them nor marking all as read has to visit each.
type Inbox struct {
	Last        int `json:"last"`
	ReadThrough int `json:"read_through"`
	Unread      int `json:"unread"`
}

// Mailing is a notice that has yet to reach its recipients.
type Mailing struct {
	Notice
	To []string `json:"to"`
}

// Notifications is keyed by the [RowID] of user and id.
func (s *Store) Notifications() Table[Notification] { return Table[Notification]{s, "notification"} }

// Inboxes is keyed by user.
func (s *Store) Inboxes() Table[Inbox] { return Table[Inbox]{s, "inbox"} }

// Mailings is keyed by the id of the job that delivers each.
func (s *Store) Mailings() Table[Mailing] { return Table[Mailing]{s, "mailing"} }
