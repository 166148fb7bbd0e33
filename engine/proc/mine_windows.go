package proc

import "golang.org/x/sys/windows"

// IsMine reports whether p runs as the user of this process. It looks up no name, which in a domain takes the network.
func (p Process) IsMine() bool {
	handle, err := windows.OpenProcess(inspectAccess, false, uint32(p.PID))
	if err != nil {
		return false
	}
	defer closeHandle(handle)
	var token windows.Token
	if windows.OpenProcessToken(handle, windows.TOKEN_QUERY, &token) != nil {
		return false
	}
	defer token.Close()
	theirs, theirErr := token.GetTokenUser()
	mine, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && theirErr == nil && theirs.User.Sid.Equals(mine.User.Sid)
}
