package model

import (
	"flag"
	"fmt"
	"testing"
)

var (
	seeds     = flag.Uint64("seeds", 4, "how many sequences of steps to play")
	stepCount = flag.Int("steps", 50, "how many steps each has")
)

func TestTheServerAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	var weighted []func(*world)
	for _, step := range steps {
		for range step.weight {
			weighted = append(weighted, step.take)
		}
	}
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			for range *stepCount {
				pick(w, weighted)(w)
				w.check()
			}
		})
	}
}
