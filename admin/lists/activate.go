package lists

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// HeldError says that a version is stored, and waits to be confirmed. It is a [fault.Conflict].
type HeldError struct {
	Name    string
	Version int
	Reason  string

	secondPerson, inRelease bool
}

func (e *HeldError) Error() string {
	who := "an admin or a reviewer"
	if e.secondPerson {
		who = "a second person"
	}
	how := fmt.Sprintf("assay list confirm %s %d", e.Name, e.Version)
	if e.inRelease { // or the list would go live without the rest
		how = "publish the same change with --confirm " + e.Name
	}
	return fmt.Sprintf("version %d of %s is held back as a draft, because %s; it goes live once %s confirms it: %s",
		e.Version, e.Name, e.Reason, who, how)
}

func (e *HeldError) Unwrap() error { return fault.Conflict.Errorf("%s", e.Error()) }

// ListActivation may guard against a change that the caller has not seen.
type ListActivation struct {
	ExpectedLive *int `json:"expected_version,omitzero" doc:"Refuse unless this version is live; 0 for none."`
}

// request is a wish that a version go live.
type request struct {
	name    string
	version int
	actor   string
	by      string // who answers for it: the actor, or whoever set the URL that was fetched
	action  string // in the audit log
	ListActivation

	confirmer *auth.Identity // if what it loses is accepted
}

// Activate makes a draft live, or rolls back to an earlier version. Like an upload, it may give a [*HeldError].
func (l *Lists) Activate(
	ctx context.Context, who auth.Identity, name string, version int, in ListActivation,
) (*ListVersion, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	err := l.activate(ctx, request{name, version, who.Actor(), who.Actor(), "list.activate", in, nil})
	if err != nil {
		return nil, err
	}
	return l.Version(ctx, name, version)
}

// Confirm makes a version live whatever it loses. A reviewer may confirm only one that is held back.
func (l *Lists) Confirm(
	ctx context.Context, who auth.Identity, name string, version int, in ListActivation,
) (*ListVersion, error) {
	if err := who.Require(auth.Reviewer); err != nil {
		return nil, err
	}
	err := l.activate(ctx, request{name, version, who.Actor(), who.Actor(), "list.confirm", in, &who})
	if err != nil {
		return nil, err
	}
	return l.Version(ctx, name, version)
}

// activate does the slow work outside the change, and so does it again if another version went live meanwhile.
func (l *Lists) activate(ctx context.Context, r request) error {
	for {
		if err := l.tryActivation(ctx, r); !errors.Is(err, ErrLiveChanged) {
			return err
		}
	}
}

func (l *Lists) tryActivation(ctx context.Context, r request) error {
	part, err := l.partOf(ctx, r)
	if err != nil {
		return err
	}
	if err := part.Hold(ctx); err != nil {
		return err
	}
	_, _, err = l.queue.Publish(ctx, r.actor, catalog.Changeset{Lists: map[string]int{r.name: r.version}}, part)
	return err
}

// allow checks a request against the version that is live now.
func (l *Lists) allow(r request, v *ListVersion, live int, loss string) error {
	if r.ExpectedLive != nil && *r.ExpectedLive != live {
		return fault.Conflict.Errorf("the live version of %s is %d, and not %d", v.Name, live, *r.ExpectedLive)
	}
	if r.confirmer == nil {
		return nil
	}
	against, by := v.Against, v.CreatedBy
	switch {
	case v.Hold != nil:
		against, by = v.Hold.Against, v.Hold.By
	case !r.confirmer.Has(auth.Admin):
		return fault.Forbidden.Errorf("version %d of %s is not held back, so only an admin may make it live",
			v.Version, v.Name)
	case v.LiveAt != nil, v.URL != "": // nobody has asked for it, who could be the first of two people
		return fault.Conflict.Errorf("version %d of %s does not wait to be confirmed; "+
			"to make it live: assay list activate %[2]s %[1]d", v.Version, v.Name)
	}
	if r.ExpectedLive == nil && against != live {
		return fault.Conflict.Errorf("version %d of %s has gone live since version %d was drafted, and would be "+
			"undone; compare the two, and confirm with expected_version %[1]d", live, v.Name, v.Version)
	}
	if v.LiveAt == nil && v.URL == "" {
		by = v.CreatedBy // even if a colleague's attempt has put it on hold
	}
	if l.requireReview && loss != "" && (r.confirmer.User == "" || r.actor == by) {
		return fault.Forbidden.Errorf("a person other than %s must confirm version %d of %s, because %s",
			by, v.Version, v.Name, loss)
	}
	return nil
}

// hold tells the admins once, however often the same file comes.
func hold(ctx context.Context, tx *db.Tx, v *ListVersion, hold ListHold) error {
	if v.Hold != nil && v.Hold.Against == hold.Against {
		return nil
	}
	err := tx.Exec("UPDATE list_versions SET hold = $3 WHERE name = $1 AND version = $2", v.Name, v.Version, hold)
	if err != nil {
		return err
	}
	tx.Audit("list.hold", v.Name, map[string]string{"version": strconv.Itoa(v.Version), "reason": hold.Reason})
	users, err := access.Users(ctx, tx)
	if err != nil {
		return err
	}
	var admins []string
	for _, user := range users {
		if slices.Contains(user.Roles, auth.Admin) {
			admins = append(admins, user.Name)
		}
	}
	notice := notifications.Notice{Kind: notifications.ListHeld, Name: v.Name, Version: v.Version}
	return notifications.Notify(ctx, tx, notice, admins...)
}

// goLive ends the wait of earlier versions too. A later one still waits, since it has the newer file.
func goLive(tx *db.Tx, current, next *catalog.Release, v *ListVersion, action, loss string) error {
	details := map[string]string{
		"version": strconv.Itoa(v.Version), "sha256": v.SHA256, "release": strconv.Itoa(next.Number),
	}
	if err := markReplaced(tx, v.Name, current.Lists[v.Name], next.CreatedAt); err != nil {
		return err
	}
	if v.LiveAt, v.ReplacedAt = &next.CreatedAt, nil; loss != "" {
		v.ConfirmedAt, v.ConfirmedBy, details["loss"] = v.LiveAt, tx.Actor, loss
	}
	if err := tx.Put("list_versions", "name, version", v); err != nil {
		return err
	}
	tx.Audit(action, v.Name, details)
	return tx.Exec("UPDATE list_versions SET hold = NULL WHERE name = $1 AND version <= $2 AND hold IS NOT NULL",
		v.Name, v.Version)
}

func markReplaced(tx *db.Tx, name string, version int, at time.Time) error {
	return tx.Exec("UPDATE list_versions SET replaced_at = $3 WHERE name = $1 AND version = $2", name, version, at)
}

// Dismiss ends a version's wait, and leaves the live one as it is.
func (l *Lists) Dismiss(ctx context.Context, who auth.Identity, name string, number int) (v *ListVersion, err error) {
	if err := who.Require(auth.Reviewer); err != nil {
		return nil, err
	}
	err = l.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		if v, err = getVersion(ctx, tx, name, number); err != nil {
			return err
		}
		if v.Hold == nil {
			return fault.Conflict.Errorf("version %d of %s is not held back", number, name)
		}
		v.Hold = nil
		v.setStatus(0)
		tx.Audit("list.dismiss", name, map[string]string{"version": strconv.Itoa(number)})
		return tx.Put("list_versions", "name, version", v)
	})
	return v, err
}
