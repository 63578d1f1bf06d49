package cli

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// versionArgs is the arguments of a command about one version.
type versionArgs struct {
	Name    string        `arg:"" help:"The algorithm's name."`
	Version versionNumber `arg:"" help:"The version, as 2 or v2."`
}

func (v versionArgs) String() string { return fmt.Sprintf("%s v%d", v.Name, v.Version) }

// path leads to something of the version's, such as "/comments".
func (v versionArgs) path(suffix string) string {
	return fmt.Sprintf("%s/versions/%d%s", algorithmPath(v.Name), v.Version, suffix)
}

func algorithmPath(name string) string { return "/admin/algorithms/" + url.PathEscape(name) }

// versionNumber also takes a version as the commands print it.
type versionNumber int

func (n *versionNumber) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(strings.TrimPrefix(string(text), "v"), 10, 31)
	if err != nil {
		return errors.New("a version is a number, as 2 or v2")
	}
	*n = versionNumber(number)
	return nil
}
