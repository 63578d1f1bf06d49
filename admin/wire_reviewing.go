package admin

type reviewing struct{}

func newReviewing(services) reviewing { return reviewing{} }
