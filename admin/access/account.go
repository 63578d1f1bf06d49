package access

import (
	"context"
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
}

const selectUsers = "SELECT name, roles, created_at FROM users WHERE deleted_at IS NULL "

// Users gives everyone who has not been deleted, in order of name.
func Users(ctx context.Context, q db.Querier) ([]User, error) {
	return db.All[User](ctx, q, selectUsers+"ORDER BY name")
}

// Account is a row of the table users. No reply is made from one.
type Account struct {
	User
	DeletedAt    *time.Time `json:"-"`
	PasswordHash string     `json:"-"`
}

// noPassword starts what stands in place of a cleared password. Its random rest gives the account a new stamp.
const noPassword = "cleared:"

func (a *Account) hasPassword() bool {
	return a.PasswordHash != "" && !strings.HasPrefix(a.PasswordHash, noPassword)
}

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
