package files

import (
	"errors"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/unavez/unavez/internal/wire"
)

func TestARIDEIsRefusedRatherThanWaitLong(t *testing.T) {
	turns := int64(runtime.GOMAXPROCS(0))
	if err := rendering.Acquire(t.Context(), turns); err != nil {
		t.Fatal(err)
	}
	defer rendering.Release(turns)
	synctest.Test(t, func(t *testing.T) {
		_, err := PDF(t.Context(), nil, nil, nil, nil)
		var refusal *wire.Refusal
		if !errors.As(err, &refusal) || refusal.Kind != wire.Unavailable || refusal.RetryAfter != renderingWait {
			t.Errorf("got %v", err)
		}
	})
}
