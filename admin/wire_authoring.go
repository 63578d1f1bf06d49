package admin

type authoring struct{}

func newAuthoring(services) authoring { return authoring{} }
