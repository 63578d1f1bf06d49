package admin

type privacy struct{}

func newPrivacy(services) privacy { return privacy{} }
