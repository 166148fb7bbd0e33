//go:build !linux

package restricted

import "time"

// On Windows the guard has waited for the sessions, since they end with its job.
func endSessions(site, time.Duration, time.Duration) {}
