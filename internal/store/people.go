package store

import (
	"time"

	"github.com/assay-engine/assay/internal/auth"
)

// User is a person.
type User struct {
	Name      string      `json:"name"`
	Roles     []auth.Role `json:"roles"`
	CreatedAt time.Time   `json:"created_at"`
}

// Key describes an API key. The key itself is never stored.
type Key struct {
	Name      string     `json:"name"`
	Role      auth.Role  `json:"role"`
	User      string     `json:"user,omitempty"` // its owner; a client app's key has none
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`

	RateLimit *auth.RateLimit `json:"rate_limit"`
}

// Users is keyed by name.
func (s *Store) Users() Table[User] { return Table[User]{s, "user"} }

// Passwords holds the hash for each user's name, apart from the users so that no reply can hold one by accident.
func (s *Store) Passwords() Table[string] { return Table[string]{s, "password"} }

// Keys is keyed by name.
func (s *Store) Keys() Table[Key] { return Table[Key]{s, "key"} }

// KeyNames gives the name of the key with a hash.
func (s *Store) KeyNames() Table[string] { return Table[string]{s, "key hash"} }
