package console

// unread gives 0 if it cannot tell: a page is of use without its bell.
func (c *console) unread(v *visit) int {
	if !v.who.Has(staff...) {
		return 0
	}
	unread, _ := c.admin.Notifications.Unread(v.ctx, v.who)
	return unread
}

func (c *console) notificationsPage(v *visit) error {
	inbox, err := c.admin.Notifications.List(v.ctx, v.who, v.paging())
	if err != nil {
		return err
	}
	return v.page("notifications", "Notifications", inbox)
}

func (c *console) openNotification(v *visit) error {
	if err := c.admin.Notifications.MarkRead(v.ctx, v.who, whole(v.param("id"))); err != nil {
		return err
	}
	return v.redirect(within(v.form("next")))
}

func (c *console) markAllRead(v *visit) error {
	if err := c.admin.Notifications.MarkAllRead(v.ctx, v.who); err != nil {
		return err
	}
	return v.redirect("/notifications")
}
