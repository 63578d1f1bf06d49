package servertest

import (
	"slices"

	"github.com/assay-engine/assay/admin/notifications"
)

// WantInbox checks the kinds of the caller's notifications, in any order.
func (c Caller) WantInbox(want ...notifications.NoticeKind) {
	c.T.Helper()
	var got []notifications.NoticeKind
	for _, item := range Get[notifications.NotificationPage](c, "/me/notifications").Items {
		got = append(got, item.Kind)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		c.T.Errorf("the inbox has %v, want %v", got, want)
	}
}
