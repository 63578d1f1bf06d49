package admin

type reviewing struct {
	Diffs         Diffs
	Backtests     Backtests
	Shadows       Shadows
	Reviews       Reviews
	Comments      Comments
	Notifications Notifications
}

func newReviewing(shared services) reviewing {
	r := reviewing{
		Diffs:         Diffs{shared},
		Backtests:     Backtests{shared},
		Shadows:       Shadows{shared},
		Reviews:       Reviews{shared},
		Comments:      Comments{shared},
		Notifications: Notifications{shared},
	}
	shared.queue.Handle(backtestKind, newBacktester(shared).run)
	shared.queue.Handle(deleteRepliesKind, r.Comments.deleteReplies)
	shared.queue.Handle(notifyKind, r.Notifications.deliver)
	return r
}
