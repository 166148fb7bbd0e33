package proc

import (
	"slices"
	"testing"
)

func TestTheTablesInProcSayWhatTheKernelDoes(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		listener, _, _ := connection(t, address)
		for _, state := range []socketState{listening, connected} {
			asked, err := askKernel(state)
			if err != nil {
				t.Skip("no sock_diag here:", err)
			}
			read, err := readSocketTables(state)
			if asked, read = at(listener.Addr(), asked), at(listener.Addr(), read); len(read) != 1 || !slices.Equal(asked, read) {
				t.Errorf("the kernel says %v, and the tables %v, %v", asked, read, err)
			}
		}
	}
}
