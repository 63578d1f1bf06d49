package admin

type sessions struct{}

func newSessions(services) sessions { return sessions{} }
