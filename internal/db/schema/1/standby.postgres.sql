-- The timelines on which this server has had a standby: see standby.go. It is the server's, so no backup holds it.
CREATE TABLE standby_timelines (timeline TEXT PRIMARY KEY);
