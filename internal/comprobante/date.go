package comprobante

import (
	"fmt"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/ecuador"
)

// Date is a calendar day, written "2027-01-02", so that dates compare as strings.
type Date string

// Today is the day that it is in Ecuador at an instant.
func Today(now time.Time) Date { return Date(now.In(ecuador.Zone).Format(time.DateOnly)) }

// ParseDate reads "2027-01-02" or, day first, "02/01/2027". The SRI's schemas
// admit only the years 2000 to 2099.
func ParseDate(text string) (Date, error) {
	layout := "2006-1-2"
	if strings.Contains(text, "/") {
		layout = "2/1/2006"
	}
	day, err := time.ParseInLocation(layout, strings.TrimSpace(text), ecuador.Zone)
	if err != nil || day.Year() < 2000 || day.Year() > 2099 {
		return "", fmt.Errorf("%.40q is not a date of this century like 2027-01-31 or 31/01/2027", text)
	}
	return Today(day), nil
}

// Time is the midnight in Ecuador at which the day starts.
func (d Date) Time() time.Time {
	day, _ := time.ParseInLocation(time.DateOnly, string(d), ecuador.Zone)
	return day
}

// AddDays is the day n days later.
func (d Date) AddDays(n int) Date { return Today(d.Time().AddDate(0, 0, n)) }

// DayFirst writes the date as the SRI does, "02/01/2027". No date gives "".
func (d Date) DayFirst() string {
	if len(d) != len(time.DateOnly) {
		return ""
	}
	return string(d[8:] + "/" + d[5:7] + "/" + d[:4])
}
