package cloudinit

import (
	"archive/tar"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/encode"
)

// archiver packs folders as .tar.gz. Only one compressed stream is small enough for AWS, but compressing the scripts
// anew for each of thousands of machines would take minutes. So the large files come first, and that part of the
// stream is kept: each machine's own files continue it. Writes go to memory, and cannot fail.
type archiver map[string]*stream

// stream is a compressed start, and a compressor that goes on from there.
type stream struct {
	start []byte
	rest  *flate.Writer
}

// gzipHeader says: deflate, with no name or time. https://www.rfc-editor.org/rfc/rfc1952
const gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

func (a archiver) pack(files []artifact.File) []byte {
	const large = 1500
	var plain bytes.Buffer
	writer := tar.NewWriter(&plain)
	add := func(wantLarge bool) {
		for _, file := range files {
			if len(file.Data) >= large != wantLarge {
				continue
			}
			data, mode := encode.File(file), int64(0o644)
			if file.Executable {
				mode = 0o755
			}
			_ = writer.WriteHeader(&tar.Header{Name: file.Path, Mode: mode, Size: int64(len(data))})
			_, _ = writer.Write(data)
		}
	}
	add(true)
	shared := plain.Len()
	add(false)
	_ = writer.Close()

	s := a.stream(plain.Bytes()[:shared])
	out := bytes.NewBuffer(slices.Clone(s.start))
	s.rest.Reset(out)
	_, _ = s.rest.Write(plain.Bytes()[shared:])
	_ = s.rest.Close()
	packed := binary.LittleEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(plain.Bytes()))
	return binary.LittleEndian.AppendUint32(packed, uint32(plain.Len()))
}

func (a archiver) stream(start []byte) *stream {
	if a[string(start)] == nil {
		out := bytes.NewBufferString(gzipHeader)
		first, _ := flate.NewWriter(out, flate.BestCompression)
		_, _ = first.Write(start)
		_ = first.Flush()
		rest, _ := flate.NewWriterDict(nil, flate.BestCompression, start)
		a[string(start)] = &stream{out.Bytes(), rest}
	}
	return a[string(start)]
}
