-- A deleted webhook keeps its row, without secrets, while the log names it.
CREATE TABLE webhooks (
    id INTEGER PRIMARY KEY,
    public_id  TEXT NOT NULL UNIQUE,
    account_id INTEGER NOT NULL REFERENCES accounts,
    url        TEXT NOT NULL, -- as it is shown: without credentials
    events     TEXT NOT NULL, -- a JSON list; an empty one is all
    sealed     BLOB,          -- the whole URL and the signing secrets
    created_at INTEGER NOT NULL,
    deleted_at INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX webhooks_live ON webhooks (account_id, id) WHERE deleted_at = 0;

-- One event for one webhook, or for one e-mail address.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY,
    public_id      TEXT NOT NULL UNIQUE,
    account_id     INTEGER NOT NULL,
    webhook_id     INTEGER NOT NULL, -- zero for e-mail
    comprobante_id INTEGER NOT NULL, -- zero for a certificate's event
    event          TEXT NOT NULL,
    destination    TEXT NOT NULL,
    estado         TEXT NOT NULL,
    attempts       TEXT NOT NULL,    -- a JSON list
    created_at     INTEGER NOT NULL,
    queued_at      INTEGER NOT NULL, -- later than created_at after a redelivery
    next_at        INTEGER NOT NULL,
    payload        BLOB              -- a webhook's body
);
CREATE INDEX deliveries_estado ON deliveries (account_id, estado, id);
CREATE INDEX deliveries_posts ON deliveries (account_id, estado, id) WHERE webhook_id <> 0;
CREATE INDEX deliveries_webhook ON deliveries (account_id, webhook_id, estado, id);
CREATE INDEX deliveries_comprobante ON deliveries (comprobante_id, id);
CREATE INDEX deliveries_age ON deliveries (queued_at);

-- Who has been told that a company's certificate ends at not_after.
CREATE TABLE expiry_warnings (
    company_id INTEGER NOT NULL,
    not_after  INTEGER NOT NULL,
    webhook_id INTEGER NOT NULL, -- zero for the server's log
    PRIMARY KEY (company_id, not_after, webhook_id)
) WITHOUT ROWID;
