-- With a rowid, the rows are appended and the primary key is an index of its own, half
-- their size. Random keys, which land anywhere in it, then have half the pages to keep in memory.
CREATE TABLE narrow_keys (
    account_id     INTEGER NOT NULL,
    name           TEXT NOT NULL,
    scope          INTEGER NOT NULL,
    generation     INTEGER NOT NULL,
    fingerprint    BLOB NOT NULL,
    expires_at     INTEGER NOT NULL,
    open_until     INTEGER NOT NULL,
    comprobante_id INTEGER REFERENCES comprobantes,
    status         INTEGER NOT NULL,
    refusal        BLOB,
    PRIMARY KEY (account_id, name, scope, generation),
    CHECK ((comprobante_id IS NULL) <> (refusal IS NULL))
);
INSERT INTO narrow_keys SELECT * FROM idempotency_keys;
DROP TABLE idempotency_keys;
ALTER TABLE narrow_keys RENAME TO idempotency_keys;
CREATE INDEX idempotency_refusals ON idempotency_keys (expires_at) WHERE comprobante_id IS NULL;
