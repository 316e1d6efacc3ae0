package database

import (
	"math"
	"time"
)

// Time is an instant as it is stored: milliseconds since 1970. Zero means none.
type Time int64

// Never is later than any other Time.
const Never Time = math.MaxInt64

// At converts t, keeping the zero time as zero.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Time is the inverse of At.
func (t Time) Time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t))
}

// Add returns the instant d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns how long after u t is.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t-u) * time.Millisecond }

// wallClock is the one place where the server reads the machine's date.
func wallClock() time.Time { return time.Now() }
