//go:build unix

package advance

// checkReplaceable has nothing to find: a file that is in use can be deleted here.
func checkReplaceable(string) error { return nil }

// suitLink has nothing to do: a link to a folder is like any other here.
func suitLink(string, ...string) error { return nil }
