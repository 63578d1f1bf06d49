package access

import (
	"cmp"
	"context"
	"strconv"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// FirstAdmin is the user that the first key belongs to.
const FirstAdmin = "admin"

// Bootstrap gives the operator's user a key. A secret that the operator chose is added unless it is known, so it is
// also the way back in after every key is lost, and a revoked one stays revoked. Without one, a key is made only if
// there has never been any. It gives the secret that it added, if it did.
func (k *Keys) Bootstrap(ctx context.Context, secret string) (added string, err error) {
	err = k.db.Change(ctx, db.System, func(tx *db.Tx) error {
		keys, err := db.One[int](ctx, tx, "SELECT count(*) FROM api_keys")
		if err != nil || secret == "" && keys > 0 {
			return err
		}
		known, err := db.Find[Key](ctx, tx, selectKeys+"WHERE hash = $1", auth.HashKey(secret))
		if err != nil || known != nil {
			return err
		}
		account, err := operator(ctx, tx)
		if err != nil {
			return err
		}
		account.Roles, account.CreatedAt = []auth.Role{auth.Admin}, cmp.Or(account.CreatedAt, tx.Now)
		if err := account.save(tx, "user.bootstrap", ""); err != nil {
			return err
		}
		added = cmp.Or(secret, auth.NewKey())
		name := "bootstrap:" + strconv.Itoa(keys+1) // no name that Create allows
		return addKey(tx, &IssuedKey{Key: Key{Name: name, Role: auth.Admin, User: account.Name}, Secret: added})
	})
	if err != nil {
		return "", err
	}
	return added, nil
}

// operator gives the account of whoever runs the process, which may be yet to be stored. It is [FirstAdmin] until
// that user is deleted, and then admin:2 and so on, which are names that nobody else can be given.
func operator(ctx context.Context, q db.Querier) (*Account, error) {
	for name, next := FirstAdmin, 2; ; name, next = FirstAdmin+":"+strconv.Itoa(next), next+1 {
		account, err := findEvenDeleted(ctx, q, name)
		switch {
		case err != nil:
			return nil, err
		case account == nil:
			return &Account{User: User{Name: name}}, nil
		case account.DeletedAt == nil:
			return account, nil
		}
	}
}

// Operator names the user to whom [Keys.Bootstrap] gives keys.
func (a *Accounts) Operator(ctx context.Context) (string, error) {
	account, err := operator(ctx, a.db)
	if err != nil {
		return "", err
	}
	return account.Name, nil
}
