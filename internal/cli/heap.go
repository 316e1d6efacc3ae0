package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// heapRoom is how much garbage may gather between collections.
const heapRoom = 16 << 20

// paceCollector gives the heap a fixed room to grow in, unless GOGC says
// otherwise. Go's default, as much again as is live, collects a hundred times a
// second while little is live and doubles the memory when much is.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for ticks, percent := time.Tick(50*time.Millisecond), 0; ; {
		metrics.Read(live)
		// Below 4 MB, Go counts as if that much were live.
		size := max(live[0].Value.Uint64()+live[1].Value.Uint64(), 4<<20)
		if wanted := max(int(100*heapRoom/size)/5*5, 25); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
