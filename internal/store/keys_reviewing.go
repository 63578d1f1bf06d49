package store

// changesKey is a list of the evaluations in which a backtest found one kind of change: see Changed.entry.
func changesKey(backtest, kind string) string { return Control.key("changes:" + backtest + ":" + kind) }
