package proc

// InForeground is always true: a console sends Ctrl-C to every process on it, and nothing else can send one.
func InForeground() bool { return true }

// ReadInBackground has nothing to do, since a console never pauses a process for reading it.
func ReadInBackground() {}

// FollowCtrlC has nothing to do, since the shell hears Ctrl-C for itself.
func FollowCtrlC(int) {}
