package database

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Besides ? for parameters, a statement may use these.
var (
	// FOR UPDATE locks rows on PostgreSQL. SQLite's one writer needs no locks.
	forUpdate = " FOR UPDATE"
	// next_id(table) is an id for a row that this transaction is about to insert.
	nextID = regexp.MustCompile(`next_id\((\w+)\)`)
)

func forSQLite(statement string) string {
	return nextID.ReplaceAllString(strings.Replace(statement, forUpdate, "", 1), "(SELECT coalesce(max(id), 0) + 1 FROM $1)")
}

var postgresStatements sync.Map

// forPostgres takes the kind of row lock that does not block rows which refer to the locked one.
func forPostgres(statement string) string {
	if known, ok := postgresStatements.Load(statement); ok {
		return known.(string)
	}
	spelled := nextID.ReplaceAllString(strings.Replace(statement, forUpdate, " FOR NO KEY UPDATE", 1), "nextval('${1}_id_seq')")
	var out strings.Builder
	for i, part := range strings.Split(spelled, "?") {
		if i > 0 {
			out.WriteString("$" + strconv.Itoa(i))
		}
		out.WriteString(part)
	}
	postgresStatements.Store(statement, out.String())
	return out.String()
}
