package snapshot

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubectl has this provider too
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Access says how to reach a cluster, as kubectl's flags of these names do.
type Access struct {
	Kubeconfig, Context string
	// Timeout bounds each request.
	Timeout time.Duration
}

// Client reads from one API server.
type Client struct {
	// Server is its address, and Namespace the context's.
	Server, Namespace string

	rest    *rest.RESTClient
	timeout time.Duration
	// certificate is the one that the server showed last.
	certificate atomic.Pointer[x509.Certificate]
}

// Connect reads the kubeconfig. It sends no request.
func Connect(access Access) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = access.Kubeconfig, nil, false
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		rules, &clientcmd.ConfigOverrides{CurrentContext: access.Context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig names a cluster: give --kubeconfig or --context, or set KUBECONFIG")
	} else if err != nil {
		return nil, fmt.Errorf("the kubeconfig: %w", err)
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig: %w", err)
	}
	c := &Client{Server: server.Redacted(), timeout: access.Timeout}
	c.Namespace, _, _ = loader.Namespace() // its errors are those of ClientConfig

	// The client decodes only the Status of an error. The number of open requests is the limit on its rate.
	statuses := runtime.NewScheme()
	metav1.AddToGroupVersion(statuses, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(statuses).WithoutConversion()
	config.QPS, config.UserAgent, config.WarningHandler = -1, "nodecfg", rest.NoWarnings{}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig: %w", err)
	}
	c.rest, err = rest.UnversionedRESTClientForConfigAndClient(config, &http.Client{
		Transport: watched{transport, c},
		// A redirect would take the credentials to an address that the kubeconfig does not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	return c, err
}

// watched notes the server's certificate.
type watched struct {
	http.RoundTripper
	client *Client
}

func (w watched) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := w.RoundTripper.RoundTrip(r)
	if err == nil && response.TLS != nil && len(response.TLS.PeerCertificates) > 0 {
		w.client.certificate.Store(response.TLS.PeerCertificates[0])
	}
	return response, err
}

// request is one GET.
type request struct {
	path  []string
	query url.Values
	right string
	// limit and timeout have defaults.
	limit   int64
	timeout time.Duration
}

// maxAnswer bounds a page of objects.
const maxAnswer = 128 << 20

// errNoAnswer marks a failure to get any answer that the credentials were good for.
var errNoAnswer = errors.New("no answer")

// send passes the answer to a request to read. This is the only place that sends one.
func (c *Client) send(ctx context.Context, r request, read func(io.Reader) error) error {
	timeout := cmp.Or(r.timeout, c.timeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	get := c.rest.Get().AbsPath(r.path...)
	for name := range r.query {
		get.Param(name, r.query.Get(name))
	}
	body, err := get.Stream(ctx)
	if err == nil {
		defer body.Close()
		err = read(io.LimitReader(body, cmp.Or(r.limit, maxAnswer)))
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w within %s", errNoAnswer, timeout)
	}
	return err
}

// fetch decodes the answer to a request.
func fetch[T any](ctx context.Context, c *Client, r request, into *T) error {
	return c.send(ctx, r, func(body io.Reader) error {
		if json.NewDecoder(body).Decode(into) != nil { // the error could quote a secret
			return errors.New("the answer is cut short, or is not the JSON of that object")
		}
		return nil
	})
}

// get is fetch for a read whose failure leaves the others worth doing.
func get[T any](ctx context.Context, c *Client, r request, into *T) *Failure {
	return failure(r, fetch(ctx, c, r, into))
}

func failure(r request, err error) *Failure {
	if err == nil {
		return nil
	}
	f := &Failure{Right: r.right, Detail: err.Error()}
	var status *apierrors.StatusError
	var network *url.Error
	switch {
	case errors.As(err, &network):
		f.Detail = network.Err.Error()
	case errors.As(err, &status) && apierrors.IsUnexpectedServerError(err):
		// client-go quotes the body of an answer that is no Status, and a kubelet's could hold anything.
		f.Detail = fmt.Sprintf("HTTP status %d", status.ErrStatus.Code)
	}
	switch {
	case apierrors.IsForbidden(err):
		f.Cause = Forbidden
	case apierrors.IsNotFound(err):
		f.Cause = Absent
	}
	return f
}

// pageSize is kubectl's.
const pageSize = "500"

// list passes each object of a collection to add, a page at a time.
func list[T any](ctx context.Context, c *Client, r request, selector string, add func(*T)) *Failure {
	r.query = url.Values{"limit": {pageSize}}
	if selector != "" {
		r.query.Set("labelSelector", selector)
	}
	for seen := map[string]bool{}; ; {
		var page struct {
			Metadata struct{ Continue string }
			Items    []T
		}
		if failed := get(ctx, c, r, &page); failed != nil {
			return failed
		}
		for i := range page.Items {
			add(&page.Items[i])
		}
		switch next := page.Metadata.Continue; {
		case next == "":
			return nil
		case seen[next]:
			return &Failure{Right: r.right, Detail: "the server gives the same page again"}
		default:
			seen[next] = true
			r.query.Set("continue", next)
		}
	}
}
