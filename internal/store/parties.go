package store

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/unavez/unavez/internal/database"
)

const (
	// quickNames is how many names a search reads for words in their middle, which no index serves.
	quickNames = 30_000
	// nameWords is the most words of a search that a name is tested for.
	nameWords = 8
	// afterAllNames sorts after any text.
	afterAllNames = string(unicode.MaxRune)
)

// FoldName is a name as the table of parties keeps it: lower case, without accents.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
}

var likeEscaper = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)

// partiesNamed returns up to limit identifications whose name starts with text,
// then those whose name has all its words. Unless thorough, it may look for the
// latter among only some names, and then reports that it was partial.
func partiesNamed(q database.Querier, accountID int64, text string, thorough bool, limit int) (found []string, partial bool, err error) {
	const between = `SELECT identificacion FROM parties WHERE account_id = ? AND name >= ? AND name < ?`
	text = FoldName(text)
	words := strings.Fields(text)
	if len(words) == 0 {
		return nil, false, nil
	}
	found, err = database.Values[string](q, between+` ORDER BY name LIMIT ?`, accountID, text, text+afterAllNames, limit)
	if err != nil {
		return nil, false, err
	}
	end := afterAllNames
	if !thorough {
		end, err = database.Value[string](q,
			`SELECT coalesce((SELECT name FROM parties WHERE account_id = ? ORDER BY name LIMIT 1 OFFSET ?), ?)`, accountID, quickNames, end)
		if err != nil {
			return nil, false, err
		}
	}
	statement, args := between, []any{accountID, "", end}
	for _, word := range words[:min(len(words), nameWords)] {
		statement, args = statement+` AND name LIKE ? ESCAPE '!'`, append(args, "%"+likeEscaper.Replace(word)+"%")
	}
	inside, err := database.Values[string](q, statement+` ORDER BY name LIMIT ?`, append(args, limit)...)
	for _, identificacion := range inside {
		if len(found) < limit && !slices.Contains(found, identificacion) {
			found = append(found, identificacion)
		}
	}
	return found, end != afterAllNames, err
}

// RememberParty lets c's buyer or supplier be found by name.
func RememberParty(tx *database.Tx, c *Comprobante) {
	tx.Exec(`INSERT INTO parties (account_id, name, identificacion) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`,
		c.AccountID, FoldName(c.Summary.RazonSocial), c.Summary.Identificacion)
}
