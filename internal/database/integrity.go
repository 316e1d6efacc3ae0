package database

// CheckIntegrity calls found with each fault that SQLite sees in the file that q
// reads. PostgreSQL has no such check built in, and finds none.
func (db *DB) CheckIntegrity(q Querier, found func(fault string)) error {
	if db.Shared() {
		return nil
	}
	faults, err := Values[string](q, `SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'`)
	for _, fault := range faults {
		found(fault)
	}
	return err
}
