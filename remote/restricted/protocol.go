package restricted

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/gitops"
)

// A process of the account reads one order, and writes answers, as lines of JSON.

type job string

const (
	jobGuard     job = "guard"     // then speaks as a commander.Guard
	jobSweep     job = "sweep"     // end every other process of the account
	jobProbe     job = "probe"     // check the programs, and try to enter Folders
	jobAuthorize job = "authorize" // save Files as the authorization
	jobWatch     job = "watch"     // answer each further line with a snapshot
	jobList      job = "list"      // judge the finished sessions
	jobExport    job = "export"    // describe Session, then write its pack
	jobImported  job = "imported"  // Session's work up to Commit is safe with the user
)

type order struct {
	Job      job                        `json:"job"`
	Env      map[string]string          `json:"env,omitempty"`
	Settings map[string]json.RawMessage `json:"settings,omitempty"`
	Grace    time.Duration              `json:"grace,omitempty"`
	Saving   time.Duration              `json:"saving,omitempty"` // makes a sweep end only sessions, with this long for their programs
	Folders  []string                   `json:"folders,omitempty"`
	Files    map[string][]byte          `json:"files,omitempty"`
	Session  string                     `json:"session,omitempty"`
	Commit   gitops.SHA                 `json:"commit,omitempty"`
}

type answer struct {
	Problem *fault.Packed `json:"problem,omitempty"`
	Folders []string      `json:"folders,omitempty"`
	Work    []Work        `json:"work,omitempty"`
	Export  *export       `json:"export,omitempty"`
}

// export comes before a pack.
type export struct {
	Session session.ID    `json:"session"`
	Project projectKey    `json:"project"`
	Branch  gitops.Branch `json:"branch"`
	Commit  gitops.SHA    `json:"commit"`
}

const maxLine = 4 << 20

// receive reads one line, and not a byte more.
func receive(in *bufio.Reader, value any) error {
	var line bytes.Buffer
	for {
		part, err := in.ReadSlice('\n')
		switch line.Write(part); {
		case line.Len() > maxLine:
			return fmt.Errorf("a message is longer than %d MB", maxLine>>20)
		case err == nil:
			return json.Unmarshal(line.Bytes(), value)
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

func send(out io.Writer, value any) error { return json.NewEncoder(out).Encode(value) }
