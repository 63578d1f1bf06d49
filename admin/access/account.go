package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// User is a person.
type User struct {
	Name      string      `json:"name"`
	Roles     []auth.Role `json:"roles"`
	CreatedAt time.Time   `json:"created_at"`

	// SingleSignOn users have no password, and take their roles from their groups at each sign-in.
	SingleSignOn bool `json:"single_sign_on,omitzero"`
}

const selectUsers = "SELECT name, roles, created_at, single_sign_on FROM users WHERE deleted_at IS NULL "

// Users gives everyone who has not been deleted, in order of name.
func Users(ctx context.Context, q db.Querier) ([]User, error) {
	return db.All[User](ctx, q, selectUsers+"ORDER BY name")
}

// Account is a row of the table users. No reply is made from one.
type Account struct {
	User
	DeletedAt    *time.Time `json:"-"`
	PasswordHash string     `json:"-"`
	Subject      string     `json:"-"` // who the user is at the provider, from their first single sign-on

	recovering bool // the user has come by a link from [Recover]
}

// noPassword starts what stands in place of a cleared password. Its random rest gives the account a new stamp.
const noPassword = "cleared:"

func (a *Account) hasPassword() bool {
	return a.PasswordHash != "" && !strings.HasPrefix(a.PasswordHash, noPassword)
}

func (a *Account) clearPassword() { a.PasswordHash = noPassword + rand.Text() }

// stamp changes with the password, which ends every earlier session and link.
func (a *Account) stamp() string {
	return auth.Digest(fmt.Append(nil, a.CreatedAt.UnixMicro(), " ", a.PasswordHash))
}

func (a *Account) identity() auth.Identity { return auth.Identity{User: a.Name, Roles: a.Roles} }

// save stores and audits the account, with a new password if there is a hash.
func (a *Account) save(tx *db.Tx, action, passwordHash string) error {
	details := map[string]string{"roles": fmt.Sprint(a.Roles)}
	if passwordHash != "" {
		a.PasswordHash, details["password"] = passwordHash, "set"
	}
	if a.SingleSignOn {
		details["single_sign_on"] = cmp.Or(a.Subject, "awaited")
	}
	tx.Audit(action, a.Name, details)
	return tx.Put("users", "name", a)
}

func findEvenDeleted(ctx context.Context, q db.Querier, name string) (*Account, error) {
	return db.Find[Account](ctx, q, "SELECT * FROM users WHERE name = $1", name)
}

// findAccount gives nil if nobody has the name now.
func findAccount(ctx context.Context, q db.Querier, name string) (*Account, error) {
	return db.Find[Account](ctx, q, "SELECT * FROM users WHERE name = $1 AND deleted_at IS NULL", name)
}

func getAccount(ctx context.Context, q db.Querier, name string) (*Account, error) {
	account, err := findAccount(ctx, q, name)
	if err == nil && account == nil {
		return nil, fault.NotFound.Errorf("there is no user %q", name)
	}
	return account, err
}
