package console

import (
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
		states = append(states,
			sourceState{config, find(status.Sources, func(health source.Health) bool { return health.Name == config.Name })})
	}
	return states
}

// Settings is what the form shows, and takes back.
func (s sourceState) Settings() (string, error) {
	text, err := json.Marshal(s.Config, json.Deterministic(true), jsontext.WithIndent("  "))
	return string(text), err
}

func (c *console) sourcesPage(r *request) error {
	sources, err := c.admin.Sources.List(r.ctx, everything)
	if err != nil {
		return err
	}
	status, err := c.admin.Statistics.Status(r.ctx)
	if err != nil {
		return err
	}
	return r.page("sources", "Sources", withHealth(sources.Items, status))
}

func (c *console) sourcePage(r *request) error {
	config, err := c.admin.Sources.Get(r.ctx, r.param("name"))
	if err != nil {
		return err
	}
	status, err := c.admin.Statistics.Status(r.ctx)
	if err != nil {
		return err
	}
	return r.page("source", config.Name, withHealth([]source.Config{*config}, status)[0])
}

func (c *console) putSource(r *request) error {
	var config source.Config
	if err := score.DecodeInto([]byte(r.form("settings")), &config); errors.As(err, new(score.Diagnostics)) {
		return err
	} else if err != nil {
		return score.Invalid("", "the settings are %s", score.SyntaxMessage(err))
	}
	return r.done(c.admin.Sources.Put(r.ctx, r.who, &config), "/sources/"+config.Name,
		"Saved. The next call uses these settings.")
}

func (c *console) deleteSource(r *request) error {
	return r.done(c.admin.Sources.Delete(r.ctx, r.who, r.param("name")), "/sources", "Deleted the source %s.",
		r.param("name"))
}
