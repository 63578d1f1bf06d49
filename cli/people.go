package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
)

type userCommand struct {
	List    userListCommand    `cmd:"" help:"List users."`
	Add     userAddCommand     `cmd:"" help:"Create a user."`
	Update  userUpdateCommand  `cmd:"" help:"Change a user's roles or password."`
	Delete  userDeleteCommand  `cmd:"" help:"Delete a user and revoke their keys."`
	Recover userRecoverCommand `cmd:"" help:"Make a sign-in link without a key, when no admin can sign in."`
}

type userListCommand struct{ remote }

func (c *userListCommand) Run(ctx context.Context) error {
	return printList(ctx, c.remote, "/admin/users", []string{"USER", "ROLES", "CREATED"},
		func(user *access.User) []string {
			return []string{user.Name, strings.Trim(fmt.Sprint(user.Roles), "[]"), timeText(user.CreatedAt)}
		})
}

type userSettings struct {
	Name          string      `arg:"" help:"The user's name."`
	Roles         []auth.Role `name:"role" placeholder:"ROLE" help:"client, analyst, author, reviewer, auditor or admin."`
	PasswordStdin bool        `help:"Read a password for the console from standard input."`
	remote
}

func (u userSettings) password() (string, error) {
	if !u.PasswordStdin {
		return "", nil
	}
	lines := bufio.NewScanner(os.Stdin)
	if !lines.Scan() || lines.Text() == "" {
		return "", errors.New("standard input holds no password")
	}
	return lines.Text(), nil
}

type userAddCommand struct{ userSettings }

func (c *userAddCommand) Run(ctx context.Context) error {
	password, err := c.password()
	if err != nil {
		return err
	}
	return c.call(ctx, http.MethodPost, "/admin/users",
		access.NewUser{Name: c.Name, Roles: c.Roles, Password: password}, nil)
}

type userUpdateCommand struct {
	userSettings
	SingleSignOn *bool `negatable:"" help:"Move the user to single sign-on, or back."`
}

func (c *userUpdateCommand) Run(ctx context.Context) error {
	password, err := c.password()
	if err != nil {
		return err
	}
	return c.call(ctx, http.MethodPatch, "/admin/users/"+url.PathEscape(c.Name),
		access.UserChange{Roles: c.Roles, Password: password, SingleSignOn: c.SingleSignOn}, nil)
}

type userDeleteCommand struct {
	Name string `arg:"" help:"The user's name."`
	remote
}

func (c *userDeleteCommand) Run(ctx context.Context) error {
	return c.call(ctx, http.MethodDelete, "/admin/users/"+url.PathEscape(c.Name), nil, nil)
}

type keyCommand struct {
	List   keyListCommand   `cmd:"" help:"List keys."`
	Add    keyAddCommand    `cmd:"" help:"Issue a key, and print it this once."`
	Revoke keyRevokeCommand `cmd:"" help:"End a key."`
}

type keyListCommand struct{ remote }

func (c *keyListCommand) Run(ctx context.Context) error {
	return printList(ctx, c.remote, "/admin/keys", []string{"KEY", "ROLE", "USER", "CREATED", "STOPPED"},
		func(key *access.Key) []string {
			cells := []string{key.Name, string(key.Role), key.User, timeText(key.CreatedAt)}
			if key.RevokedAt != nil {
				cells = append(cells, timeText(*key.RevokedAt))
			}
			if key.Suspended {
				cells = append(cells, "its user lacks the role")
			}
			return cells
		})
}

type keyAddCommand struct {
	Name string    `arg:"" help:"A name for the key."`
	Role auth.Role `required:"" placeholder:"ROLE" help:"client, analyst, author, reviewer, auditor or admin."`
	User string    `placeholder:"USER" help:"Whose key it is. Only a client app's key has no user."`
	remote
}

func (c *keyAddCommand) Run(ctx context.Context) error {
	var issued access.IssuedKey
	wanted := access.NewKey{Name: c.Name, Role: c.Role, User: c.User}
	if err := c.call(ctx, http.MethodPost, "/admin/keys", wanted, &issued); err != nil {
		return err
	}
	fmt.Println(issued.Secret)
	return nil
}

type keyRevokeCommand struct {
	Name string `arg:"" help:"The key's name."`
	remote
}

func (c *keyRevokeCommand) Run(ctx context.Context) error {
	return c.call(ctx, http.MethodDelete, "/admin/keys/"+url.PathEscape(c.Name), nil, nil)
}
