package cleanup

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
)

// isCopy reports whether b is another file with the bytes of a.
func isCopy(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil || !infoA.Mode().IsRegular() || !infoB.Mode().IsRegular() || infoA.Size() != infoB.Size() || os.SameFile(infoA, infoB) {
		return false
	}
	sumA, sumB := digest(a), digest(b)
	return sumA != nil && bytes.Equal(sumA, sumB)
}

func digest(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return nil
	}
	return sum.Sum(nil)
}
