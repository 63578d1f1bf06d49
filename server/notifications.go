package server

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) notificationRoutes() []route {
	return []route{
		on("GET /me/notifications", "listNotifications", people,
			"List your notifications, newest first", s.admin.Notifications.List),
		on("POST /me/notifications/read", "markAllNotificationsRead", people,
			"Mark all your notifications as read", s.markAllRead),
		on("POST /me/notifications/:id/read", "markNotificationRead", people,
			"Mark a notification as read", onNumbered(s.admin.Notifications.MarkRead)),
	}
}

func (s *Server) markAllRead(ctx context.Context, who auth.Identity, _ none) (none, error) {
	return none{}, s.admin.Notifications.MarkAllRead(ctx, who)
}
