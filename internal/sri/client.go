// Package sri is the client of the SRI's web services for electronic documents.
//
// A call returns either what the SRI said or an *Error, which always means that
// the outcome is unknown. The client never retries: that is its caller's choice.
package sri

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/sri/soap"
)

// The base URLs of the SRI's two environments.
const (
	PruebasURL    = "https://celcer.sri.gob.ec/comprobantes-electronicos-ws/"
	ProduccionURL = "https://cel.sri.gob.ec/comprobantes-electronicos-ws/"
)

const (
	// maxReply has room for some thirty versions of the largest document, as
	// one reply may list every refusal of a clave.
	maxReply        = 16 << 20
	idleConnections = 512
	// usualMessage holds the request or reply for an ordinary document.
	usualMessage = 16 << 10
)

// Client calls one environment of the SRI. It is safe for concurrent use.
type Client struct {
	base      string
	timeout   time.Duration
	transport *http.Transport
}

// NewClient returns a client for the services under baseURL, which may end in a
// slash or not. The timeout bounds each whole call.
func NewClient(baseURL string, timeout time.Duration) (*Client, error) {
	base, err := url.Parse(baseURL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" ||
		base.User != nil || strings.ContainsAny(baseURL, "?#") {
		return nil, errors.New("the SRI's address must be an http or https URL with no user, query or fragment, such as " + PruebasURL)
	}
	if timeout <= 0 {
		return nil, fmt.Errorf("the timeout for SRI calls must be positive, not %s", timeout)
	}
	// net/http repeats a POST over HTTP/1 only if none of it was written.
	var http1 http.Protocols
	http1.SetHTTP1(true)
	return &Client{
		base:    strings.TrimRight(baseURL, "/") + "/",
		timeout: timeout,
		transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			Protocols:              &http1,
			DialContext:            (&net.Dialer{Timeout: timeout}).DialContext,
			TLSHandshakeTimeout:    timeout,
			MaxIdleConnsPerHost:    idleConnections,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
			WriteBufferSize:        usualMessage,
		},
	}, nil
}

// Submit sends a signed document to the reception service.
func (c *Client) Submit(ctx context.Context, signed []byte) (Reception, error) {
	reply, err := c.call(ctx, soap.Reception, submission(signed))
	if err != nil {
		return Reception{}, err
	}
	return reply.reception(claveOf(signed))
}

// Authorizations returns every verdict that the SRI lists for a clave, in the
// SRI's order. None means "zero comprobantes", which is sometimes false.
func (c *Client) Authorizations(ctx context.Context, clave string) ([]Authorization, error) {
	reply, err := c.call(ctx, soap.Authorization, query(soap.Authorization, clave))
	if err != nil {
		return nil, err
	}
	return reply.authorizations(clave)
}

// Status asks ConsultaComprobante, the only service that shows an annulment.
func (c *Client) Status(ctx context.Context, clave string) (Status, error) {
	reply, err := c.call(ctx, soap.Status, query(soap.Status, clave))
	if err != nil {
		return "", err
	}
	return reply.status(clave)
}

func submission(signed []byte) []byte {
	head, tail := request(soap.Reception)
	body := make([]byte, 0, len(head)+base64.StdEncoding.EncodedLen(len(signed))+len(tail))
	return append(base64.StdEncoding.AppendEncode(append(body, head...), signed), tail...)
}

func query(service soap.Service, clave string) []byte {
	head, tail := request(service)
	return []byte(head + escape(clave) + tail)
}

// request returns what surrounds the argument. The operation has a prefix
// because a default namespace would reach the argument, which must have none.
func request(s soap.Service) (head, tail string) {
	return soap.Open + "<r:" + s.Operation + ` xmlns:r="` + s.Namespace + `"><` + s.Argument + ">",
		"</" + s.Argument + "></r:" + s.Operation + ">" + soap.Close
}

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder does not fail
	return out.String()
}

var replyBuffers = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, usualMessage)) }}

func (c *Client) call(ctx context.Context, service soap.Service, body []byte) (*reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	resp, err := c.post(ctx, c.base+service.Path, body)
	if err != nil {
		return nil, transportError(errors.Join(ctx.Err(), err))
	}
	defer resp.Body.Close()
	buffer := replyBuffers.Get().(*bytes.Buffer)
	defer replyBuffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(resp.Body, maxReply+1)); err != nil {
		return nil, transportError(errors.Join(ctx.Err(), err))
	}
	return readReply(service, resp.StatusCode, buffer.Bytes())
}

// post uses the transport with no http.Client, so no redirect is ever followed:
// the SRI's point at an address that its certificate does not cover.
func (c *Client) post(ctx context.Context, address string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {soap.ContentType}, "SOAPAction": {`""`}, "User-Agent": {"unavez"}}
	return c.transport.RoundTrip(req)
}
