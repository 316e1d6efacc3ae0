package notify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/unavez/unavez/internal/wire"
)

const lookupTimeout = 3 * time.Second

var errForbidden = errors.New("the address is not public")

var (
	// reserved is what the IANA's special-purpose registries keep off the public
	// internet, within IPv4 and globalIPv6, and the tunnels that hide an IPv4 address.
	reserved = networks(
		"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12",
		"192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3",
		"168.63.129.16/32", // looks public, but is the host of every Azure machine
		"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20")
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	// numericHost matches 127.1, 0x7f000001 and such, which some resolvers read as addresses.
	numericHost = regexp.MustCompile(`(?i)(^|\.)([0-9]+|0x[0-9a-f]*)\.?$`)
)

func networks(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func within(networks []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(ip) })
}

// guard keeps whoever has an API key from reaching the server's own network through a webhook.
type guard struct {
	allowed []netip.Prefix
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

func newGuard(allow []string) (*guard, error) {
	g := &guard{lookup: net.DefaultResolver.LookupNetIP}
	for _, text := range allow {
		text = strings.TrimSpace(text)
		if ip, err := netip.ParseAddr(text); err == nil {
			g.allowed = append(g.allowed, netip.PrefixFrom(ip, ip.BitLen()))
		} else if network, err := netip.ParsePrefix(text); err == nil {
			g.allowed = append(g.allowed, network)
		} else if text != "" {
			return nil, fmt.Errorf("--webhook-allow: %q is not a network such as 10.0.0.0/8 or an address such as 127.0.0.1", text)
		}
	}
	return g, nil
}

func (g *guard) permits(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("") // no prefix contains a mapped or zoned address
	return within(g.allowed, ip) || isPublic(ip)
}

func isPublic(ip netip.Addr) bool {
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return (ip.Is4() || globalIPv6.Contains(ip)) && !within(reserved, ip)
}

// control is the check that counts: it sees the very address about to be
// dialled, whatever the name resolved to when the webhook was created.
func (g *guard) control(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !g.permits(target.Addr()) {
		return errForbidden
	}
	return nil
}

// checkURL refuses at once a webhook that could never be delivered to. A name
// that does not resolve yet passes.
func (g *guard) checkURL(ctx context.Context, text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || !isWebURL(address) || strings.Contains(text, " ") {
		return nil, wire.InvalidField("url", "formato_invalido", "Debe ser una dirección completa y sin espacios, como https://tienda.example/webhooks.")
	}
	var ips []netip.Addr
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil {
		ips = append(ips, ip)
	} else if numericHost.MatchString(address.Hostname()) {
		return nil, wire.InvalidField("url", "formato_invalido", "Escriba la dirección IP con sus cuatro números decimales, o use un nombre.")
	} else {
		ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		ips, _ = g.lookup(ctx, "ip", address.Hostname())
	}
	if len(ips) > 0 && !slices.ContainsFunc(ips, g.permits) {
		return nil, wire.InvalidField("url", "direccion_no_permitida", forbiddenDetail)
	}
	return address, nil
}

const forbiddenDetail = "La dirección es privada, local o reservada. Use una pública, o pida a quien opera el servidor que la admita con --webhook-allow."

func isWebURL(address *url.URL) bool {
	if port, err := strconv.ParseUint(address.Port(), 10, 16); address.Port() != "" && (err != nil || port == 0) {
		return false
	}
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}
