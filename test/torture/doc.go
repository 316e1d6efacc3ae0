// Package torture holds the tests that crash, freeze and starve the real binary
// while clients retry, and then look for a duplicate, a gap or a loss.
// docs/reliability.md describes them.
package torture
