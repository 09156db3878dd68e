#include "sandbox/proxy/hosts.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define LONGEST_LABEL 63
#define MOST_RULES 1024
#define IPV4_AT 12 /* in a mapped address */

struct rule {
	struct destination destination;
	bool for_subdomains;
};

static struct in6_addr map_ipv4(const void *bytes)
{
	struct in6_addr address = { .s6_addr = { [10] = 0xff, [11] = 0xff } };

	memcpy(address.s6_addr + IPV4_AT, bytes, sizeof(struct in_addr));
	return address;
}

static bool set_address(struct destination *destination, struct in6_addr address)
{
	bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&address);

	destination->is_address = true;
	destination->address = address;
	return inet_ntop(is_ipv4 ? AF_INET : AF_INET6, address.s6_addr + (is_ipv4 ? IPV4_AT : 0), destination->host,
			 sizeof destination->host);
}

/* No top-level domain is a number, so a text that ends in one is an address in some other notation. */
static bool is_name(const char *text)
{
	for (;; text++) {
		size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz-_" DIGITS);

		if (length == 0 || length > LONGEST_LABEL || (text[length] && text[length] != '.'))
			return false;
		if (!text[length])
			return strspn(text, DIGITS) < length && !text_starts_with(text, "0x");
		text += length;
	}
}

bool destination_set_host(struct destination *destination, const char *text, size_t length)
{
	struct in6_addr ipv6;
	struct in_addr ipv4;

	length -= length > 1 && text[length - 1] == '.';
	*destination = (struct destination){ .port = destination->port };
	for (size_t i = 0; i < length && i < sizeof destination->host - 1; i++)
		destination->host[i] = (char)tolower((unsigned char)text[i]);
	if (strlen(destination->host) != length)
		return false;
	if (inet_pton(AF_INET, destination->host, &ipv4) == 1)
		return set_address(destination, map_ipv4(&ipv4));
	if (inet_pton(AF_INET6, destination->host, &ipv6) == 1)
		return set_address(destination, ipv6);
	return is_name(destination->host);
}

bool destination_set_address(struct destination *destination, const struct sockaddr *address)
{
	const struct sockaddr_in *ipv4 = (const void *)address;
	const struct sockaddr_in6 *ipv6 = (const void *)address;

	if (!address || (address->sa_family != AF_INET && address->sa_family != AF_INET6))
		return false;
	destination->port = ntohs(address->sa_family == AF_INET ? ipv4->sin_port : ipv6->sin6_port);
	return set_address(destination, address->sa_family == AF_INET ? map_ipv4(&ipv4->sin_addr) : ipv6->sin6_addr);
}

char *destination_authority(const struct destination *destination, unsigned usual_port)
{
	AUTO_FREE char *host = xasprintf(strchr(destination->host, ':') ? "[%s]" : "%s", destination->host);

	return destination->port == usual_port ? TAKE(host) : xasprintf("%s:%u", host, destination->port);
}

bool address_within(const struct in6_addr *address, const struct in6_addr *network, unsigned bits)
{
	return memcmp(address, network, bits / 8) == 0 &&
	       (bits % 8 == 0 || (address->s6_addr[bits / 8] ^ network->s6_addr[bits / 8]) >> (8 - bits % 8) == 0);
}

static bool is_in(const struct in6_addr *address, const char *network, unsigned bits)
{
	struct in6_addr parsed;

	return inet_pton(AF_INET6, network, &parsed) == 1 && address_within(address, &parsed, bits);
}

bool destination_is_local(const struct destination *destination)
{
	static const struct {
		const char *network;
		unsigned bits;
	} local[] = {
		{ "::ffff:0.0.0.0", 104 }, /* Linux takes 0.0.0.0 for loopback */
		{ "::ffff:127.0.0.0", 104 },
		{ "::ffff:169.254.0.0", 112 },
		{ "::ffff:224.0.0.0", 99 },
		{ "::", 96 },
		{ "fe80::", 10 },
		{ "ff00::", 8 },
		{ "::ffff:100.100.100.200", 128 }, /* the metadata services that are not link-local */
		{ "::ffff:168.63.129.16", 128 },
		{ "fd00:ec2::", 32 },
		{ "fd20:ce::254", 128 },
	};
	struct in6_addr address = destination->address;

	if (!destination->is_address)
		return text_equal(destination->host, "localhost") || text_ends_with(destination->host, ".localhost");
	if (is_in(&address, "64:ff9b::", 96)) /* NAT64 leads to the IPv4 address within */
		address = map_ipv4(destination->address.s6_addr + IPV4_AT);
	for (size_t i = 0; i < COUNT_OF(local); i++)
		if (is_in(&address, local[i].network, local[i].bits))
			return true;
	return false;
}

static bool parse_port(const char *text, unsigned *port)
{
	unsigned long number = strspn(text, DIGITS) == strlen(text) ? strtoul(text, NULL, 10) : 0;

	*port = (unsigned)number;
	return number > 0 && number <= UINT16_MAX;
}

static bool parse_rule(const char *text, struct rule *rule)
{
	*rule = (struct rule){ .for_subdomains = text_starts_with(text, "*.") };

	const char *host = text + (rule->for_subdomains ? strlen("*.") : 0);
	const bool bracketed = *host == '[', is_bare_ipv6 = strchr(host, ':') != strrchr(host, ':');
	const char *end = strchrnul(host, bracketed ? ']' : is_bare_ipv6 ? '\0' : ':');

	if (bracketed && !*end)
		return false;
	host += bracketed;

	const char *rest = end + bracketed;
	return destination_set_host(&rule->destination, host, (size_t)(end - host)) &&
	       (rule->destination.is_address ? !rule->for_subdomains : !bracketed) &&
	       (!*rest || (*rest == ':' && parse_port(rest + 1, &rule->destination.port)));
}

int hosts_add(struct strv *rules, const char *rule, struct error *err)
{
	if (rules->count == MOST_RULES)
		return error_fail(err, "give at most %d hosts", MOST_RULES);
	if (!parse_rule(rule, &(struct rule){ 0 }))
		return error_fail(
			err,
			"'%.300s' is not a host: give one NAME, *.NAME or address, in ASCII, perhaps with :PORT, "
			"and with no scheme or path",
			rule);
	strv_add(rules, rule);
	return 0;
}

static bool covers_host(const struct rule *rule, const struct destination *destination)
{
	size_t length = strlen(destination->host), wanted = strlen(rule->destination.host);

	if (!rule->for_subdomains)
		return text_equal(destination->host, rule->destination.host);
	return !destination->is_address && length > wanted && destination->host[length - wanted - 1] == '.' &&
	       text_ends_with(destination->host, rule->destination.host);
}

bool hosts_cover(const struct strv *rules, const struct destination *destination, bool on_any_port)
{
	struct rule rule;

	for (size_t i = 0; i < rules->count; i++)
		if (parse_rule(rules->items[i], &rule) && covers_host(&rule, destination) &&
		    (on_any_port || !rule.destination.port || rule.destination.port == destination->port))
			return true;
	return false;
}

bool hosts_deny(const struct sandbox_policy *policy, defence_set without, const struct destination *destination)
{
	return defence_on(without, DEFENCE_DENIED_HOSTS) && hosts_cover(&policy->denied_hosts, destination, false);
}

bool hosts_permit(const struct sandbox_policy *policy, defence_set without, const struct destination *destination)
{
	return !hosts_deny(policy, without, destination) &&
	       (!defence_on(without, DEFENCE_ALLOWED_HOSTS) ||
		hosts_cover(&policy->allowed_hosts, destination, !defence_on(without, DEFENCE_ALLOWED_PORTS)));
}
