package catalog

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestABuildThatFailsOrPanicsIsTriedAgain(t *testing.T) {
	c := newCache[int](1)
	for want, build := range map[string]func(context.Context) (int, error){
		"down":          func(context.Context) (int, error) { return 1, errors.New("down") },
		"panicked: bug": func(context.Context) (int, error) { panic("bug") },
	} {
		if _, err := c.get(t.Context(), "key", build); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, built := range []int{7, 8} {
		got, err := c.get(t.Context(), "key", func(context.Context) (int, error) { return built, nil })
		if got != 7 || err != nil {
			t.Errorf("got %d, %v", got, err)
		}
	}
}

func TestABuildOutlivesTheCallerWhoBeganIt(t *testing.T) {
	c := newCache[int](1)
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan struct{})
	build := func(ctx context.Context) (int, error) {
		leave()
		<-left
		return 7, ctx.Err()
	}
	if _, err := c.get(ctx, "key", build); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(left)
	if got, err := c.get(t.Context(), "key", build); got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}
