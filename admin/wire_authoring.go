package admin

type authoring struct {
	Drafts       Drafts
	Explanations Explanations
}

func newAuthoring(shared services) authoring {
	return authoring{Drafts: Drafts{shared}, Explanations: Explanations{shared}}
}
