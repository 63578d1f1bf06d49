package store

// Expiring keys, each in a slot of its own.

func passKey(kind PassKind, hash string) string { return "assay:" + string(kind) + ":" + hash } // string: a Pass
