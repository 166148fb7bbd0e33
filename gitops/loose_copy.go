package gitops

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"time"
)

var errIndexForm = errors.New("the index has a form that is not known")

// An identity is what Git notes of a file, and a copy may not have alike.
type identity struct {
	changed, modified time.Time
	inode             uint64
}

// TakeIndex gives copies of another checkout's files that checkout's index, with their own identities, or Git would read each again.
// like is any object's name. The layout is that of gitformat-index(5), versions 2 to 4.
func (l Loose) TakeIndex(from Loose, like SHA) error {
	const header, statBytes, inodeAt, extended = 12, 40, 20, 0x4000
	index, err := os.ReadFile(from.Index)
	if err != nil {
		return err
	}
	hashBytes, order := len(like)/2, binary.BigEndian
	if len(index) < header+hashBytes || string(index[:4]) != "DIRC" || order.Uint32(index[4:]) < 2 || order.Uint32(index[4:]) > 4 {
		return errIndexForm
	}
	body, version := index[:len(index)-hashBytes], order.Uint32(index[4:])
	var name []byte
	entry := body[header:]
	for range order.Uint32(index[8:]) {
		at := statBytes + hashBytes + 2
		if len(entry) < at+2 {
			return errIndexForm
		}
		if order.Uint16(entry[at-2:])&extended != 0 {
			at += 2
		}
		dropped := len(name)
		if version == 4 { // a name is the one before it, less so many bytes, and then its own end
			dropped, at = offsetAt(entry, at)
		}
		length := bytes.IndexByte(entry[at:], 0)
		if length < 0 || dropped < 0 || dropped > len(name) {
			return errIndexForm
		}
		name = append(name[:len(name)-dropped], entry[at:at+length]...)
		file, err := identityOf(filepath.Join(l.Files, string(name)))
		if err != nil {
			return err
		}
		for i, at := range []time.Time{file.changed, file.modified} {
			order.PutUint32(entry[8*i:], uint32(at.Unix()))
			order.PutUint32(entry[8*i+4:], uint32(at.Nanosecond()))
		}
		order.PutUint32(entry[inodeAt:], uint32(file.inode))
		if at += length + 1; version < 4 {
			at = (at + 7) &^ 7
		}
		entry = entry[min(at, len(entry)):]
	}
	sum := sha1.New()
	if hashBytes == sha256.Size {
		sum = sha256.New()
	}
	sum.Write(body)
	return os.WriteFile(l.Index, sum.Sum(body), 0o666)
}

// offsetAt reads Git's variable-length number, and says where it ends.
func offsetAt(data []byte, at int) (value, end int) {
	for value = -1; at < len(data); at++ {
		if value = (value+1)<<7 | int(data[at]&0x7f); data[at] < 0x80 {
			return value, at + 1
		}
	}
	return -1, at
}
