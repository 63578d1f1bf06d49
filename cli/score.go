package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/history/links"
	"github.com/assay-engine/assay/internal/listfile"
	"github.com/assay-engine/assay/internal/source"
)

type scoreCommand struct {
	companyFile
	Algorithms string            `required:"" placeholder:"DIR" help:"A folder of .lua files, or one such file."`
	Policy     string            `placeholder:"NAME" help:"The policy that decides: default unless told."`
	List       map[string]string `placeholder:"NAME=FILE" mapsep:"none" help:"A list that the algorithms read."`
	Sources    string            `placeholder:"FILE" help:"A JSON list of the sources that the algorithms call."`
	SecretsDir string            `env:"ASSAY_SECRETS_DIR" placeholder:"DIR" help:"A folder with one file for each secret that sources use."`
	Now        string            `placeholder:"TIME" help:"The time that scripts see: the present unless told."`
}

func (c *scoreCommand) Run(ctx context.Context) error {
	now, err := c.now()
	if err != nil {
		return err
	}
	release, err := c.release()
	if err != nil {
		return err
	}
	pool := source.NewPool(source.NewLocal(), source.Secrets{Dir: c.SecretsDir})
	defer pool.Close()
	outside, err := c.outside(pool)
	if err != nil {
		return err
	}
	flow := pipeline{workers: 2 * runtime.GOMAXPROCS(0), batchRows: 128}
	var names []string
	for _, algorithm := range release.AlgorithmsUnder(c.Policy) {
		names = append(names, algorithm.Name)
		if len(algorithm.Sources) > 0 && c.Sources != "" {
			flow.workers, flow.batchRows = 64, 1 // these workers mostly wait
		}
	}
	writer, err := files.NewWriter(c.Format, names)
	if err != nil {
		return err
	}
	if release.Policy(c.Policy) != nil {
		writer.ShowDecisions()
	}
	flow.header = writer.Header()
	evaluate := func(ctx context.Context, companies []*score.Company) (evaluations []*score.Evaluation) {
		for _, company := range companies {
			evaluation, _ := release.EvaluateUnder(ctx, c.Policy, company, now, outside) // the policy has been checked
			evaluations = append(evaluations, evaluation)
		}
		return evaluations
	}
	if slices.ContainsFunc(release.AlgorithmsUnder(c.Policy), (*engine.Algorithm).ReadsHistory) {
		flow.survey = func(all []*score.Company) {
			evaluate = links.NewOffline(release, cmp.Or(c.Policy, score.DefaultPolicy), outside, all, now).Evaluate
		}
	}
	flow.work = func(ctx context.Context, companies []*score.Company) (text []byte, err error) {
		for i, evaluation := range evaluate(ctx, companies) {
			if text, err = writer.Append(text, evaluation, companies[i].Subject); err != nil || ctx.Err() != nil {
				return nil, errors.Join(err, context.Cause(ctx))
			}
		}
		return text, nil
	}
	return flow.run(ctx, c.companyFile)
}

func (c *scoreCommand) now() (time.Time, error) {
	if c.Now == "" {
		return score.Now(), nil
	}
	now, err := score.ParseTime(c.Now)
	if err != nil {
		return now, fmt.Errorf("--now %w", err)
	}
	return now, nil
}

func (c *scoreCommand) release() (*engine.Release, error) {
	algorithms, err := compile(c.Algorithms)
	if err != nil {
		return nil, err
	}
	loaded := map[string]engine.List{}
	for name, path := range c.List {
		entries, err := readList(path)
		if err != nil {
			return nil, err
		}
		loaded[name] = engine.List{List: lists.New(entries), Version: 1}
	}
	release := engine.NewRelease(algorithms, loaded)
	if err := release.CheckPolicy(c.Policy); err != nil {
		return nil, fmt.Errorf("%s has no policy %q", c.Algorithms, c.Policy)
	}
	return release, release.Check()
}

func readList(path string) ([]lists.Entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	list, err := listfile.Read(file, files.Options{})
	if err != nil {
		return nil, fmt.Errorf(
			"%w\noptions such as --encoding and --map apply to the companies alone, so correct the list itself",
			score.DiagnosticsOf(err).In(path),
		)
	}
	return list.Entries, nil
}

func (c *scoreCommand) outside(pool *source.Pool) (engine.Outside, error) {
	configs, err := c.sourceConfigs()
	if err != nil {
		return nil, score.DiagnosticsOf(err).In(c.Sources)
	}
	return func(ctx context.Context, _ *score.Company, request score.Request) (jsontext.Value, error) {
		i := slices.IndexFunc(configs, func(config source.Config) bool { return config.Name == request.Target })
		if i < 0 {
			return nil, fmt.Errorf("the source %q is not given by --sources", request.Target)
		}
		// As long as on a server, where an evaluation has ten minutes unless told otherwise.
		return pool.Ask(source.WithPlace(ctx, source.Place{Until: time.Now().Add(10 * time.Minute)}), &configs[i], request)
	}, nil
}

func (c *scoreCommand) sourceConfigs() (configs []source.Config, err error) {
	if c.Sources == "" {
		return nil, nil
	}
	text, err := os.ReadFile(c.Sources)
	if err != nil {
		return nil, err
	}
	if err := score.DecodeInto(text, &configs); err != nil {
		return nil, errors.New(score.SyntaxMessage(err))
	}
	for i := range configs {
		if err := configs[i].ValidateForUse(); err != nil {
			return nil, err
		}
	}
	return configs, nil
}
