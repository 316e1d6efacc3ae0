-- Times are milliseconds since 1970. Zero and '' mean "none".

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value BLOB NOT NULL
);

-- Counters by which servers know that what they have cached is stale.
CREATE TABLE revisions (
    name     TEXT PRIMARY KEY,
    revision INTEGER NOT NULL
);

-- Never changed or deleted: stored signatures refer to key_info.
CREATE TABLE certificates (
    id INTEGER PRIMARY KEY,
    der        BLOB NOT NULL,
    sealed_key BLOB NOT NULL,
    key_info   BLOB NOT NULL,
    not_before INTEGER NOT NULL,
    not_after  INTEGER NOT NULL
);

CREATE TABLE companies (
    id INTEGER PRIMARY KEY,
    ruc            TEXT NOT NULL UNIQUE,
    emisor         TEXT NOT NULL,
    key_ttl        INTEGER NOT NULL, -- nanoseconds; zero is for ever
    certificate_id INTEGER NOT NULL REFERENCES certificates,
    logo           BLOB
);

-- A company in one environment: all that an API key can see.
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    ambiente   TEXT NOT NULL,
    credits    INTEGER CHECK (credits >= 0), -- null while unmetered
    UNIQUE (company_id, ambiente)
);

CREATE TABLE api_keys (
    id INTEGER PRIMARY KEY,
    public_id      TEXT NOT NULL UNIQUE,
    account_id     INTEGER NOT NULL REFERENCES accounts,
    series         TEXT NOT NULL,
    secret_hash    BLOB NOT NULL UNIQUE,
    secret_hint    TEXT NOT NULL,
    previous_hash  BLOB UNIQUE,
    previous_until INTEGER NOT NULL DEFAULT 0,
    created_at     INTEGER NOT NULL,
    revoked_at     INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    account_id  INTEGER NOT NULL REFERENCES accounts,
    tipo        TEXT NOT NULL,
    code        TEXT NOT NULL, -- 001-001
    next_number INTEGER NOT NULL,
    held        BOOLEAN NOT NULL DEFAULT FALSE,
    collisions  INTEGER NOT NULL DEFAULT 0, -- SRI errors 45 in a row
    UNIQUE (account_id, tipo, code)
);

-- The numbers from_number to to_number - 1 were passed over by `series set`.
CREATE TABLE series_jumps (
    series_id   INTEGER NOT NULL REFERENCES series,
    from_number INTEGER NOT NULL,
    to_number   INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    PRIMARY KEY (series_id, from_number)
);

-- What each series issued under each date, so that counts and date filters need no scan.
CREATE TABLE series_days (
    account_id INTEGER NOT NULL,
    fecha      TEXT NOT NULL,
    series_id  INTEGER NOT NULL,
    issued     INTEGER NOT NULL,
    first_id   INTEGER NOT NULL,
    last_id    INTEGER NOT NULL,
    PRIMARY KEY (account_id, fecha, series_id)
) WITHOUT ROWID;

CREATE TABLE comprobantes (
    id INTEGER PRIMARY KEY,
    public_id       TEXT NOT NULL UNIQUE,
    account_id      INTEGER NOT NULL,
    series_id       INTEGER NOT NULL,
    secuencial      INTEGER NOT NULL,
    tipo            TEXT NOT NULL,
    clave           TEXT NOT NULL,
    fecha           TEXT NOT NULL,
    estado          TEXT NOT NULL,
    version         INTEGER NOT NULL, -- the one shown: the authorised one, else the latest
    referencia      TEXT NOT NULL,
    identificacion  TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    duplicate_of    TEXT NOT NULL,    -- a public_id
    modifies_id     INTEGER NOT NULL, -- the factura of a nota de crédito
    replaces_id     INTEGER NOT NULL,
    metered         BOOLEAN NOT NULL,
    mensajes        TEXT NOT NULL,
    authorized_at   INTEGER NOT NULL,
    created_at      INTEGER NOT NULL,
    last_event      INTEGER NOT NULL,
    UNIQUE (series_id, secuencial)
);
CREATE INDEX comprobantes_account ON comprobantes (account_id, id);
CREATE INDEX comprobantes_estado ON comprobantes (account_id, estado, id, fecha);
-- By state first, so that a new comprobante lands among the few pending ones, not on a random page.
-- As one expression, so that no planner takes the index of states for it.
CREATE INDEX comprobantes_identificacion ON comprobantes (account_id, (estado || identificacion), id);
CREATE INDEX comprobantes_tipo ON comprobantes (account_id, tipo, id);
CREATE INDEX comprobantes_referencia ON comprobantes (account_id, referencia, id) WHERE referencia <> '';
CREATE INDEX comprobantes_duplicates ON comprobantes (account_id, id) WHERE duplicate_of <> '';
CREATE INDEX comprobantes_modifies ON comprobantes (modifies_id) WHERE modifies_id <> 0;
CREATE UNIQUE INDEX comprobantes_replaces ON comprobantes (replaces_id) WHERE replaces_id <> 0;

-- The unsigned XML (compressed) and its totals. Only reenviar adds a second one.
CREATE TABLE versions (
    comprobante_id INTEGER NOT NULL,
    version        INTEGER NOT NULL,
    summary        TEXT NOT NULL,
    document       BLOB NOT NULL,
    PRIMARY KEY (comprobante_id, version)
);

-- What signing added to a version. The key allows one signature for ever.
CREATE TABLE signatures (
    comprobante_id INTEGER NOT NULL,
    version        INTEGER NOT NULL,
    certificate_id INTEGER NOT NULL,
    signed_at      INTEGER NOT NULL,
    envelope       BLOB NOT NULL,
    PRIMARY KEY (comprobante_id, version)
);

CREATE TABLE events (
    comprobante_id INTEGER NOT NULL,
    position       INTEGER NOT NULL,
    created_at     INTEGER NOT NULL,
    estado         TEXT NOT NULL, -- the new state, or '' for an attempt that changed none
    detail         TEXT NOT NULL,
    PRIMARY KEY (comprobante_id, position)
) WITHOUT ROWID;

-- The names under which each buyer or supplier was invoiced, for search.
CREATE TABLE parties (
    account_id     INTEGER NOT NULL,
    name           TEXT NOT NULL, -- lower case, without accents
    identificacion TEXT NOT NULL,
    PRIMARY KEY (account_id, name, identificacion)
) WITHOUT ROWID;

-- One row for each life of a key. An expired key starts the next generation,
-- so the primary key lets only one of two racing requests claim it.
CREATE TABLE idempotency_keys (
    account_id     INTEGER NOT NULL,
    name           TEXT NOT NULL,
    scope          INTEGER NOT NULL, -- the API key (Emitoo), or zero (Golem)
    generation     INTEGER NOT NULL,
    fingerprint    BLOB NOT NULL,
    expires_at     INTEGER NOT NULL,
    open_until     INTEGER NOT NULL,
    comprobante_id INTEGER REFERENCES comprobantes,
    status         INTEGER NOT NULL,
    refusal        BLOB,
    PRIMARY KEY (account_id, name, scope, generation),
    CHECK ((comprobante_id IS NULL) <> (refusal IS NULL))
) WITHOUT ROWID;
CREATE INDEX idempotency_refusals ON idempotency_keys (expires_at) WHERE comprobante_id IS NULL;

-- First answers, kept apart from their keys so that they can be purged.
CREATE TABLE replies (
    comprobante_id INTEGER NOT NULL PRIMARY KEY,
    expires_at     INTEGER NOT NULL,
    body           BLOB NOT NULL
);
CREATE INDEX replies_expiry ON replies (expires_at);

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    account_id     INTEGER NOT NULL,
    delta          INTEGER NOT NULL,
    comprobante_id INTEGER UNIQUE REFERENCES comprobantes,
    created_at     INTEGER NOT NULL,
    CHECK (comprobante_id IS NULL OR delta = -1)
);

CREATE TABLE outbox (
    lane         TEXT NOT NULL,
    subject_id   INTEGER NOT NULL,
    due_at       INTEGER NOT NULL, -- zero for work not yet tried
    scheduled_at INTEGER NOT NULL,
    fence        INTEGER NOT NULL,
    progress     TEXT NOT NULL,
    PRIMARY KEY (lane, subject_id)
) WITHOUT ROWID;
CREATE INDEX outbox_due ON outbox (lane, due_at, subject_id);

CREATE TABLE leases (
    lane       TEXT PRIMARY KEY,
    holder     INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;
