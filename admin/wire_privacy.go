package admin

type privacy struct {
	Erasures  Erasures
	Holds     Holds
	Retention Retention
}

func newPrivacy(shared services) privacy {
	p := privacy{Erasures{shared}, Holds{shared}, Retention{shared}}
	shared.queue.Handle(erasureKind, p.Erasures.run)
	shared.queue.Handle(retentionKind, p.Retention.run)
	return p
}
