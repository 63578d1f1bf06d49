package access

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
)

// Accounts is the people. Records name a person by their user, whichever key or session they acted through.
type Accounts struct {
	db      *db.DB
	methods Methods
}

// NewUser describes a user to create. One without a password can use keys, and cannot sign in to the console.
type NewUser struct {
	Name     string      `json:"name"`
	Roles    []auth.Role `json:"roles"`
	Password string      `json:"password,omitempty"`
}

func (n NewUser) check() error {
	if err := auth.CheckName("name", n.Name); err != nil {
		return err
	}
	if n.Name == db.System {
		return score.Invalid("name", "is what the audit log calls Assay itself: choose another")
	}
	if n.Name == history.ByPolicy {
		return score.Invalid("name", "is who decided a company that no analyst has: choose another")
	}
	return checkRoles("roles", n.Roles...)
}

// UserChange leaves alone what it does not give.
type UserChange struct {
	Roles    []auth.Role `json:"roles,omitzero"`
	Password string      `json:"password,omitempty"`

	// SingleSignOn true clears the password, and gives the user to whoever next signs in at the provider under
	// their name. False takes them back.
	SingleSignOn *bool `json:"single_sign_on,omitzero"`
}

// Create adds a user, under a name that nobody has ever had.
func (a *Accounts) Create(ctx context.Context, who auth.Identity, request NewUser) (*User, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if err := request.check(); err != nil {
		return nil, err
	}
	hash, err := hashIfGiven(request.Password)
	if err != nil {
		return nil, err
	}
	account := &Account{User: User{Name: request.Name, Roles: request.Roles}}
	return &account.User, a.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		switch taken, err := findEvenDeleted(ctx, tx, request.Name); {
		case err != nil:
			return err
		case taken == nil:
			account.CreatedAt = tx.Now
			return account.save(tx, "user.create", hash)
		case taken.DeletedAt != nil:
			return fault.Conflict.Errorf(
				"the name %q was a deleted user's, and what they did still goes by it: choose another", request.Name)
		}
		return fault.Conflict.Errorf("the user %q exists already", request.Name)
	})
}

// Update changes a user's roles, password or way of signing in.
func (a *Accounts) Update(ctx context.Context, who auth.Identity, name string, change UserChange) (*User, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if change.Roles != nil {
		if err := checkRoles("roles", change.Roles...); err != nil {
			return nil, err
		}
		if err := checkNotLockedOut(who, name, change.Roles); err != nil {
			return nil, err
		}
	}
	if change.SingleSignOn != nil && *change.SingleSignOn && a.methods.Provider == nil {
		return nil, score.Invalid("single_sign_on", "is not set up on this server")
	}
	hash, err := hashIfGiven(change.Password)
	if err != nil {
		return nil, err
	}
	var user *User
	err = changeAccess(ctx, a.db, who, func(tx *db.Tx) error {
		account, err := getAccount(ctx, tx, name)
		if err != nil {
			return err
		}
		if change.Roles != nil {
			account.Roles = change.Roles
		}
		if change.SingleSignOn != nil && (*change.SingleSignOn || account.SingleSignOn) {
			account.SingleSignOn, account.Subject = *change.SingleSignOn, ""
			account.clearPassword()
		}
		if hash != "" && account.SingleSignOn {
			return errHasNoPassword
		}
		user = &account.User
		return account.save(tx, "user.update", hash)
	})
	return user, err
}

// Delete ends a user's access and revokes their keys. What they did keeps their name, so nobody else can have it.
func (a *Accounts) Delete(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	if err := checkNotLockedOut(who, name, nil); err != nil {
		return err
	}
	return changeAccess(ctx, a.db, who, func(tx *db.Tx) error {
		if _, err := getAccount(ctx, tx, name); err != nil {
			return err
		}
		keys, err := db.All[Key](ctx, tx, selectKeys+"WHERE owner = $1 AND revoked_at IS NULL ORDER BY name", name)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if err := revoke(tx, key.Name); err != nil {
				return err
			}
		}
		tx.Audit("user.delete", name, nil)
		return tx.Exec("UPDATE users SET deleted_at = $1, password_hash = '' WHERE name = $2", tx.Now, name)
	})
}

// Get gives one user.
func (a *Accounts) Get(ctx context.Context, name string) (*User, error) {
	account, err := getAccount(ctx, a.db, name)
	if err != nil {
		return nil, err
	}
	return &account.User, nil
}

// List gives users in order of name.
func (a *Accounts) List(ctx context.Context, paging db.Paging) (db.Page[User], error) {
	cursor := func(user *User) string { return user.Name }
	return db.PageOf(ctx, a.db, paging, cursor, selectUsers+"AND name > $1 ORDER BY name", paging.Cursor)
}

// checkNotLockedOut keeps at least one admin: the one who is asking, whom [changeAccess] finds to be one still.
func checkNotLockedOut(who auth.Identity, name string, roles []auth.Role) error {
	if who.User == name && !slices.Contains(roles, auth.Admin) {
		return fault.Conflict.Errorf("only another admin can take away your admin role")
	}
	return nil
}

func checkRoles(field string, roles ...auth.Role) error {
	unknown := func(role auth.Role) bool { return !slices.Contains(auth.Roles, role) }
	if len(roles) == 0 || len(roles) > len(auth.Roles) || slices.ContainsFunc(roles, unknown) {
		return score.Invalid(field, "must be from %s", auth.Allowed(auth.Roles, ", "))
	}
	return nil
}

func hashIfGiven(password string) (string, error) {
	if password == "" {
		return "", nil
	}
	return auth.HashPassword(password)
}
