package notify

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/wire"
)

// These tests judge addresses and make no connection and no lookup.

func testGuard(t testing.TB, allow ...string) *guard {
	g, err := newGuard(allow)
	if err != nil {
		t.Fatal(err)
	}
	g.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		switch host {
		case "public.test":
			return []netip.Addr{netip.MustParseAddr("11.0.0.1")}, nil
		case "private.test":
			return []netip.Addr{netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("::1")}, nil
		}
		return nil, &net.DNSError{IsNotFound: true}
	}
	return g
}

func TestOnlyPublicAddressesPass(t *testing.T) {
	t.Parallel()
	g := testGuard(t)
	for want, addresses := range map[bool]string{
		true: `11.0.0.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2800::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1`,
		false: `0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.1 169.254.1.1 168.63.129.16 172.16.0.1 172.31.255.255
			192.0.0.8 192.0.2.1 192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::11.0.0.1
			100::1 2001::1 2001:db8::1 2002:a00:1::1 2002:a00:1::1%eth0 fc00::1 fd00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := g.control("tcp", net.JoinHostPort(address, "443"), nil) == nil; got != want {
				t.Errorf("%s: passes is %v", address, got)
			}
		}
	}
}

func TestAllowOpensOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	g := testGuard(t, "10.1.0.5/16", " 127.0.0.1", "fd00::/8", "")
	for address, want := range map[string]bool{
		"10.1.2.3": true, "::ffff:10.1.2.3": true, "127.0.0.1": true, "fd12::1": true,
		"10.2.0.1": false, "127.0.0.2": false, "::1": false, "64:ff9b::10.1.2.3": false,
	} {
		if got := g.permits(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: passes is %v", address, got)
		}
	}
	if _, err := newGuard([]string{"intranet"}); err == nil || !strings.Contains(err.Error(), "--webhook-allow") {
		t.Errorf("a name for a network gave %v", err)
	}
}

func TestURLsAreJudgedAtCreation(t *testing.T) {
	t.Parallel()
	g := testGuard(t)
	for want, urls := range map[string][]string{
		"":                       {"https://public.test/a?b=c", "HTTP://user:pass@public.test:8443", "https://not-yet.test", "https://11.0.0.1", "https://[2800::1]/"},
		"direccion_no_permitida": {"https://private.test", "http://10.0.0.1:80/", "http://[::ffff:a00:1]/", "http://[fe80::1%25eth0]/", "http://public.test@10.0.0.1/"},
		"formato_invalido": {
			"public.test/hook", "ftp://public.test", "https://", "https://:80", "https://public.test:0", "https://public.test:70000",
			"https://public.test/a b", "http://10.1", "http://167772161", "http://0xA000001", "http://012.0.0.1", "http://10.0.0.1.",
		},
	} {
		for _, text := range urls {
			var got string
			var refusal *wire.Refusal
			if _, err := g.checkURL(t.Context(), text); errors.As(err, &refusal) {
				got = refusal.Faults[0].Codigo
			}
			if got != want {
				t.Errorf("%s: got %q, want %q", text, got, want)
			}
		}
	}
}

func FuzzCheckURL(f *testing.F) {
	f.Add("https://user:pass@public.test:8443/a?b=c#d")
	f.Add("http://[::ffff:a00:1]/")
	g := testGuard(f)
	f.Fuzz(func(t *testing.T, text string) {
		address, err := g.checkURL(t.Context(), text)
		if err != nil {
			return
		}
		if stored, err := url.Parse(address.String()); err != nil || stored.Host != address.Host {
			t.Errorf("%q is stored as %q, which has another host: %v", text, address, err)
		}
	})
}
