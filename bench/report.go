package main

import (
	"fmt"
	"strings"
	"time"
)

// target is a bound on a figure. The zero value is no target.
type target struct{ least, most float64 }

func atLeast(bound float64) target { return target{least: bound} }
func atMost(bound float64) target  { return target{most: bound} }

func heading(name string) {
	fmt.Printf("\n### %s\n\n| Figure | Measured | Target | Beside it |\n|---|---|---|---|\n", name)
}

// report prints a row of the Markdown table.
func report(figure string, value float64, unit string, goal target, beside ...string) {
	var verdict string
	switch {
	case goal.least != 0:
		verdict = "≥ " + number(goal.least)
	case goal.most != 0:
		verdict = "≤ " + number(goal.most)
	}
	if goal.least != 0 && value < goal.least || goal.most != 0 && value > goal.most {
		verdict += " **missed**"
	}
	fmt.Printf("| %s | %s %s | %s | %s |\n", figure, number(value), unit, verdict, strings.Join(beside, "; "))
}

// number keeps three digits, as more would be noise.
func number(value float64) string {
	if value < 999.5 {
		return fmt.Sprintf("%.3g", value)
	}
	var rounded float64
	_, _ = fmt.Sscan(fmt.Sprintf("%.2e", value), &rounded)
	return thousands(int(rounded))
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func ratio(value, limit float64, of string) string { return fmt.Sprintf("%.2f × %s", value/limit, of) }

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }
