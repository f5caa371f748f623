package gitrepo

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
)

func hashOf(kind plumbing.ObjectType, data []byte) (hash plumbing.Hash) {
	sum := sha1.New()
	sum.Write([]byte(kind.String() + " " + strconv.Itoa(len(data)) + "\x00"))
	sum.Write(data)
	sum.Sum(hash[:0])
	return hash
}

// pack gathers a commit's new objects into one packfile: https://git-scm.com/docs/gitformat-pack
//
// It does not use go-git's encoder, which has a fixed compression level and does not report each object's offset, so
// its pack must be parsed again to be indexed. That makes a commit of 15,000 files take half again as much CPU time.
type pack struct {
	data       bytes.Buffer
	compressor *zlib.Writer
	index      idxfile.Writer
	holds      map[plumbing.Hash]bool
}

func newPack() *pack {
	p := &pack{holds: map[plumbing.Hash]bool{}}
	p.data.WriteString("PACK\x00\x00\x00\x02\x00\x00\x00\x00") // Version 2; the count comes last.
	p.compressor, _ = zlib.NewWriterLevel(&p.data, zlib.BestSpeed)
	return p
}

func (p *pack) add(kind plumbing.ObjectType, data []byte) plumbing.Hash {
	hash := hashOf(kind, data)
	if p.holds[hash] {
		return hash
	}
	p.holds[hash] = true
	offset := p.data.Len()
	header := []byte{byte(kind)<<4 | byte(len(data)&0xf)}
	if rest := len(data) >> 4; rest > 0 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, uint64(rest))
	}
	p.data.Write(header)
	p.compressor.Reset(&p.data)
	_, _ = p.compressor.Write(data) // A bytes.Buffer takes every write.
	_ = p.compressor.Close()
	p.index.Add(hash, uint64(offset), crc32.ChecksumIEEE(p.data.Bytes()[offset:]))
	return hash
}

// addEncoded adds a tree or a commit.
func (p *pack) addEncoded(encode func(plumbing.EncodedObject) error) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	data, err := contentOf(encoded)
	return p.add(encoded.Type(), data), err
}

// store puts the pack in the object database. The caller holds nodecfg's lock, which covers the temporary files.
func (p *pack) store(objectsDir string) error {
	binary.BigEndian.PutUint32(p.data.Bytes()[8:], uint32(len(p.holds)))
	checksum := plumbing.Hash(sha1.Sum(p.data.Bytes()))
	p.data.Write(checksum[:])
	if err := p.index.OnFooter(checksum); err != nil {
		return err
	}
	index, err := p.index.Index()
	if err != nil {
		return err
	}
	var encodedIndex bytes.Buffer
	if _, err := idxfile.NewEncoder(&encodedIndex).Encode(index); err != nil {
		return err
	}

	dir := filepath.Join(objectsDir, "pack")
	stem := filepath.Join(dir, "pack-"+checksum.String())
	if exists(stem+".pack") && exists(stem+".idx") {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	tempPack, tempIndex := temporaryPack(objectsDir)
	err = errors.Join(
		writeSynced(tempPack, p.data.Bytes(), 0o444),
		writeSynced(tempIndex, encodedIndex.Bytes(), 0o444))
	if err != nil {
		return err
	}
	// Rename the index first. git ignores a pack or an index that is alone, but other readers fail on a pack that has
	// no index.
	if err := os.Rename(tempIndex, stem+".idx"); err != nil {
		return err
	}
	return os.Rename(tempPack, stem+".pack")
}

func temporaryPack(objectsDir string) (pack, index string) {
	return filepath.Join(objectsDir, "pack", "tmp_pack_nodecfg"), filepath.Join(objectsDir, "pack", "tmp_idx_nodecfg")
}

// writeSynced replaces a temporary file, and has it on disk before anything comes to depend on it.
func writeSynced(name string, data []byte, mode os.FileMode) error {
	_ = os.Remove(name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}
