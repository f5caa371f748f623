package vendoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// patience is how long a server may stay silent. A slow download that keeps moving has no time limit.
const patience = time.Minute

var errSilent = errors.New("the server has sent nothing for a minute")

// watcher reports the progress of each request, and ends one that stalls, grows too large or is cancelled.
type watcher struct {
	base http.RoundTripper
	// ctx replaces the request's own, which Helm's registry client does not let a caller set.
	ctx      context.Context
	what     string
	limit    int64
	progress func(what string, done, total int64)
}

// RoundTrip implements http.RoundTripper.
func (w *watcher) RoundTrip(request *http.Request) (*http.Response, error) {
	w.progress(w.what, 0, -1)
	ctx, cancel := context.WithCancelCause(w.ctx)
	body := &watchedBody{watcher: w, running: ctx, cancel: cancel}
	body.timer = time.AfterFunc(patience, func() { cancel(errSilent) })
	response, err := w.base.RoundTrip(request.WithContext(ctx))
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		body.stop()
		return nil, err
	}
	body.ReadCloser, body.total, response.Body = response.Body, response.ContentLength, body
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	*watcher
	running     context.Context
	cancel      context.CancelCauseFunc
	timer       *time.Timer
	done, total int64
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.timer.Reset(patience)
	if b.done += int64(n); b.done > b.limit {
		return n, fmt.Errorf("the download is larger than %d MiB", b.limit>>20)
	}
	b.progress(b.what, b.done, b.total)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the download broke off: %w", cmp.Or(context.Cause(b.running), err))
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.timer.Stop()
	b.cancel(nil)
}

func readResponse(response *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	address := *response.Request.URL
	address.RawQuery = "" // it may be a signature
	switch response.StatusCode {
	case http.StatusOK:
		return io.ReadAll(response.Body)
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%s answers %s; store the credentials with `helm repo add NAME URL --username USER`",
			address.Redacted(), response.Status)
	}
	return nil, fmt.Errorf("%s answers %s", address.Redacted(), response.Status)
}
