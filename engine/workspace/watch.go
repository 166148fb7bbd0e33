package workspace

import "time"

// lateLook is when a watch tells of a change in any case, for what came before it was set up. By then the first prompt has gone out.
const lateLook = time.Second

// Watch is whom to tell of changes. That is a hint: the system may miss some, or be unable to watch at all.
type Watch struct {
	Signs []string // files outside the workspace, which need not exist

	Changed func() // a file of the workspace may have
	Moved   func() // one of the signs may have changed
	Partial func() // some folders are not watched
}
