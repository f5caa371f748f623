package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// stream frames messages. The library's own stream closes at a message that is not JSON-RPC; this one answers
// with an error and reads on.
type stream struct {
	in *textproto.Reader
	// atEnd runs when the input ends, while the output is still open.
	atEnd func(error)

	writing sync.Mutex
	out     *bufio.Writer
}

func newStream(in io.Reader, out io.Writer, atEnd func(error)) *stream {
	return &stream{in: textproto.NewReader(bufio.NewReader(in)), out: bufio.NewWriter(out), atEnd: atEnd}
}

func (s *stream) ReadObject(message any) error {
	for {
		body, err := s.readBody()
		if err != nil {
			s.atEnd(err)
			return io.EOF
		}
		if json.Unmarshal(body, message) == nil {
			return nil
		}
		const format = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"not a JSON-RPC message"}}`
		refusal := fmt.Sprintf(format, jsonrpc2.CodeParseError)
		if err := s.WriteObject(json.RawMessage(refusal)); err != nil {
			return err
		}
	}
}

func (s *stream) readBody() ([]byte, error) {
	header, err := s.in.ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
	if err != nil {
		return nil, errors.New("a message has no valid Content-Length")
	}
	body, err := io.ReadAll(io.LimitReader(s.in.R, int64(length)))
	if err == nil && uint64(len(body)) < length {
		err = io.ErrUnexpectedEOF
	}
	return body, err
}

func (s *stream) WriteObject(message any) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := (jsonrpc2.VSCodeObjectCodec{}).WriteObject(s.out, message); err != nil {
		return err
	}
	return s.out.Flush()
}

func (*stream) Close() error { return nil }
