package console

import "strings"

// unread gives 0 if it cannot tell: a page is of use without its bell.
func (c *console) unread(r *request) int {
	if !r.who.Has(people...) {
		return 0
	}
	unread, _ := c.admin.Notifications.Unread(r.ctx, r.who)
	return unread
}

func (c *console) notificationsPage(r *request) error {
	inbox, err := c.admin.Notifications.List(r.ctx, r.who, r.paging())
	if err != nil {
		return err
	}
	return r.page("notifications", "Notifications", inbox)
}

func (c *console) openNotification(r *request) error {
	if err := c.admin.Notifications.MarkRead(r.ctx, r.who, whole(r.param("id"))); err != nil {
		return err
	}
	if _, id, ok := strings.Cut(r.form("next"), "#comment-"); ok {
		if comment, err := c.admin.Comments.Read(r.ctx, r.who, whole(id)); err == nil { // or else it has been deleted
			return c.showComment(r, comment, nil)
		}
	}
	return r.redirect(within(r.form("next")))
}

func (c *console) markAllRead(r *request) error {
	if err := c.admin.Notifications.MarkAllRead(r.ctx, r.who); err != nil {
		return err
	}
	return r.redirect("/notifications")
}
