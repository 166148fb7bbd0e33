package proc

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

func TestAQuietStreamCarriesEveryByteAndItsEnd(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	sent := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		defer in.Close()
		for size, rest := 1, sent; len(rest) > 0; size *= 3 { // up to far more than a pipe holds
			n, err := Quiet(in).Write(rest[:min(size, len(rest))])
			if rest = rest[n:]; err != nil {
				return
			}
		}
	}()
	if got, err := io.ReadAll(Quiet(out)); err != nil || !bytes.Equal(got, sent) {
		t.Fatalf("%d of %d bytes came, with %v", len(got), len(sent), err)
	}
}
