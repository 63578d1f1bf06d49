// Package access is who may use Assay: people, their keys, and their sessions in the console.
//
//   - users.go is the people. A name means one person for ever, so a deleted user's is never given again.
//   - keys.go and rate_limits.go are the API keys, and bootstrap.go is the operator's way in.
//   - authenticate.go tells whose key a request has, and caller.go checks that again as each change is made.
//   - sessions.go and sign_in_links.go are signing in. Their tokens expire, and so are kept in Redis.
//   - single_sign_on.go makes users of the people that an OpenID Connect provider (provider.go) vouches for.
package access

import "github.com/assay-engine/assay/queue"

// Access gathers the parts.
type Access struct {
	Users    *Accounts
	Keys     *Keys
	Sessions *Sessions
}

// New sets them up.
func New(q *queue.Queue, methods Methods) Access {
	return Access{
		Users:    &Accounts{db: q.DB, methods: methods},
		Keys:     &Keys{db: q.DB},
		Sessions: &Sessions{db: q.DB, store: q.Store, methods: methods, log: q.Log},
	}
}
