package admin

import (
	"time"
)

// This file serves the features that are still in Redis, and goes with them.

const stretchLength = 500 * time.Millisecond
