-- A deleted user's row stays, so that a name means one person for ever.
CREATE TABLE users (
  name           TEXT PRIMARY KEY,
  roles          TEXT NOT NULL, -- a JSON list
  created_at     BIGINT NOT NULL,
  deleted_at     BIGINT,
  password_hash  TEXT NOT NULL, -- empty if there has been none
  single_sign_on BIGINT NOT NULL DEFAULT 0,
  subject        TEXT NOT NULL DEFAULT '' -- the provider's issuer and its id for the user, once they have signed in there
);

-- So does a revoked key's.
CREATE TABLE api_keys (
  name       TEXT PRIMARY KEY,
  role       TEXT NOT NULL,
  owner      TEXT NOT NULL, -- a user, or empty for a client app
  created_at BIGINT NOT NULL,
  revoked_at BIGINT,
  rate_limit TEXT,          -- JSON
  hash       TEXT NOT NULL UNIQUE
);
