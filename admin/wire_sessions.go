package admin

type sessions struct {
	Sessions Sessions
}

func newSessions(shared services) sessions { return sessions{Sessions: Sessions{shared}} }
