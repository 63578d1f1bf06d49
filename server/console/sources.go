package console

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/source"
)

type sourceState struct {
	source.Config
	Health source.Health
}

func withHealth(configs []source.Config, status *status.Status) (states []sourceState) {
	for _, config := range configs {
		states = append(states, sourceState{config, find(status.Sources, func(health source.Health) bool { return health.Name == config.Name })})
	}
	return states
}

// Settings is what the form shows, and takes back.
func (s sourceState) Settings() (string, error) {
	text, err := json.Marshal(s.Config, json.Deterministic(true), jsontext.WithIndent("  "))
	return string(text), err
}

func (c *console) sourcesPage(v *visit) error {
	sources, sourcesErr := c.admin.Sources.List(v.ctx, everything)
	status, statusErr := c.admin.Statistics.Status(v.ctx)
	if err := cmp.Or(sourcesErr, statusErr); err != nil {
		return err
	}
	return v.page("sources", "Sources", withHealth(sources.Items, status))
}

func (c *console) sourcePage(v *visit) error {
	config, configErr := c.admin.Sources.Get(v.ctx, v.param("name"))
	status, statusErr := c.admin.Statistics.Status(v.ctx)
	if err := cmp.Or(configErr, statusErr); err != nil {
		return err
	}
	return v.page("source", config.Name, withHealth([]source.Config{*config}, status)[0])
}

func (c *console) putSource(v *visit) error {
	var config source.Config
	if err := score.DecodeInto([]byte(v.form("settings")), &config); errors.As(err, new(score.Diagnostics)) {
		return err
	} else if err != nil {
		return score.Invalid("", "the settings are %s", score.SyntaxMessage(err))
	}
	return v.done(c.admin.Sources.Put(v.ctx, v.who, &config), "/sources/"+config.Name, "Saved. The next call uses these settings.")
}

func (c *console) deleteSource(v *visit) error {
	return v.done(c.admin.Sources.Delete(v.ctx, v.who, v.param("name")), "/sources", "Deleted the source %s.", v.param("name"))
}
