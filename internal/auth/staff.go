package auth

// RequireStaff admits those who work on the rules: authors, reviewers and admins.
func (i Identity) RequireStaff() error { return i.Require(Author, Reviewer) }
