package admin

type publishing struct {
	Leaderboards Leaderboards
	Webhooks     Webhooks
}

func newPublishing(shared services) publishing {
	return publishing{Leaderboards: newLeaderboards(shared), Webhooks: newWebhooks(shared)}
}
