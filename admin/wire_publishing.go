package admin

type publishing struct{}

func newPublishing(services) publishing { return publishing{} }
