// Package ecuador is the clock by which the SRI dates documents.
package ecuador

import (
	"strings"
	"time"
)

// Zone is the mainland's. It has no daylight saving.
var Zone = time.FixedZone("-05", -5*60*60)

// ParseDateTime reads an xs:dateTime, which is in Zone unless it names another.
func ParseDateTime(text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	if zoned, err := time.ParseInLocation(time.RFC3339, text, Zone); err == nil {
		return zoned, nil
	}
	return time.ParseInLocation("2006-01-02T15:04:05", text, Zone)
}
