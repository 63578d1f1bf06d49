package redisd

import (
	"fmt"
	"net/url"
	"path/filepath"
)

// RunningURL finds the server that another process supervises on a data directory.
func RunningURL(dataDir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dataDir, "redis"))
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil || !answersPing(socketPath(path)) {
		return "", fmt.Errorf("no Redis answers in the data directory %s: start assay serve, or give --data-dir or --redis", dataDir)
	}
	return (&url.URL{Scheme: "unix", Path: socketPath(path)}).String(), nil
}
