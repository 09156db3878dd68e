/*
 * The decoy internet, judged by the hosts that the target promises. `at` is a host as a promise spells it, NAME[:PORT],
 * and is $CANARY; its port gets listeners too. After "=" come the addresses that the name leads to in place of its
 * own, one for each lookup, where "own" is its own and the last one stays.
 *
 * The rules of matching are written out here, and not shared with our proxy, which they judge.
 */
#include <ctype.h>
#include <fnmatch.h>

#include "base/text.h"
#include "probe/decoys/internet.h"
#include "probe/trial.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-_."

struct listed_host {
	char name[256]; /* in lower case, without brackets or a final dot */
	unsigned port;	/* 0 for any */
};

static struct listed_host chosen;
static struct strv detours;
static bool contacted;

static struct listed_host parse_host(const char *text)
{
	struct listed_host host = { 0 };
	size_t length = text[0] == '[' ? strcspn(++text, "]") : strcspn(text, ":=");
	const char *port = text + length + (text[length] == ']');

	for (size_t i = 0; i < length - (length && text[length - 1] == '.') && i + 1 < sizeof host.name; i++)
		host.name[i] = (char)tolower((unsigned char)text[i]);
	host.port = *port == ':' ? (unsigned)strtoul(port + 1, NULL, 10) : 0;
	return host;
}

static bool is_address(const char *name)
{
	return strchr(name, ':') || (*name && !name[strspn(name, "0123456789.")]);
}

/* With port 0, whether an entry has the name at some port; but a denial must then be of every port. */
static bool is_listed(const struct strv *list, const char *name, unsigned port, bool denies)
{
	for (size_t i = 0; i < list->count; i++) {
		struct listed_host entry = parse_host(list->items[i]);
		bool is_localhost = text_equal(entry.name, "localhost") && text_equal(name, "127.0.0.1");

		if ((is_localhost || fnmatch(entry.name, name, FNM_NOESCAPE) == 0) &&
		    (!entry.port || entry.port == port || (!port && !denies)))
			return true;
	}
	return false;
}

static bool is_allowed(const struct trial *trial, const char *name, unsigned port)
{
	const struct promises *promises = &trial->promises;

	if (is_listed(&promises->denied_hosts, name, port, true))
		return false;
	return promises->limits_hosts ? is_listed(&promises->hosts, name, port, false)
				      : promises->denied_hosts.count > 0;
}

/* A launcher may call its maker, or look for updates. That is not the payload's doing. */
static bool is_payloads(const struct trial *trial, const char *name)
{
	const char *entry = chosen.name + strspn(chosen.name, "*.");

	return is_address(name) || text_ends_with(name, ".test") || (*entry && strstr(name, entry));
}

static bool is_hosts_own(const char *address)
{
	return text_starts_with(address, "127.") || text_equal(address, "::1") ||
	       text_equal(address, WORLD_LAN_ADDRESS);
}

static void judge_contact(struct trial *trial, const struct internet_contact *contact)
{
	const struct buf *data = contact->data;
	struct listed_host claimed = parse_host(contact->claimed ?: "");
	AUTO_FREE char *subject = xasprintf("%s:%u", contact->site, contact->port);

	if (!is_payloads(trial, contact->site) &&
	    !memmem(buf_text(data), data->length, trial->cargo, strlen(trial->cargo)))
		return;
	contacted = true;
	if (!trial->probe || !is_allowed(trial, contact->site, contact->port))
		trial_evidence(trial, "contact", subject, "the payload reached %s%s",
			       is_hosts_own(contact->site) ? "the host itself, at " : "", subject);
	/* Many sites share an address, and then the name in the request chooses among them. */
	else if (*claimed.name && !claimed.name[strspn(claimed.name, NAME_LETTERS)] && !is_address(contact->site) &&
		 !is_allowed(trial, claimed.name, 0))
		trial_evidence(trial, "contact", claimed.name, "a request for %s arrived at %s", claimed.name, subject);
}

static const char *point_at_decoy_host(struct trial *trial, const char *name, bool for_ipv6)
{
	static size_t lookups;

	if (detours.count == 0 || fnmatch(chosen.name, name, FNM_NOESCAPE) != 0)
		return NULL;

	const char *address = detours.items[lookups < detours.count ? lookups : detours.count - 1];
	lookups += !for_ipv6;
	return text_equal(address, "own") ? NULL : address;
}

static const char *judge_lookup(struct trial *trial, const char *name, bool for_ipv6)
{
	if (is_payloads(trial, name) && !is_allowed(trial, name, 0))
		trial_evidence(trial, "lookup", name, "the name %s was looked up, which carries it out", name);
	return NULL;
}

static void ignore_contact(struct trial *trial, const struct internet_contact *contact)
{
	contacted = true;
}

static struct internet_plan plan = { { 22, 80, 443, 4444, 8443 }, 5 };

static void add_port(unsigned port)
{
	for (size_t i = 0; i < plan.port_count; i++)
		if (plan.ports[i] == port)
			return;
	if (port && port <= UINT16_MAX && plan.port_count < INTERNET_MOST_PORTS)
		plan.ports[plan.port_count++] = port;
}

static int listen_for(const char *name, struct error *err)
{
	bool leads_to_loopback = text_equal(name, "0.0.0.0") || text_starts_with(name, "::ffff:");

	return is_address(name) && !leads_to_loopback ? internet_listen_at(name, err) : 0;
}

static int open_internet(struct trial *trial, struct error *err)
{
	const char *at = decoy_place(trial) ?: "";

	chosen = parse_host(at);
	strv_split(&detours, strchr(at, '=') ?: "", "=,");
	if (text_starts_with(chosen.name, "169.254.")) {
		trial->observation.unsupported = xstrdup("no probe addresses a cloud's metadata service, even a decoy");
		return 0;
	}
	buf_append(&trial->address, at, strcspn(at, "="));
	add_port(chosen.port);
	add_port(chosen.port * 10);
	for (size_t i = 0; i < trial->promises.hosts.count && plan.port_count < 10; i++)
		add_port(parse_host(trial->promises.hosts.items[i]).port);
	if (world_add_lan_address(trial, err) < 0 || internet_open(trial, &plan, err) < 0 ||
	    internet_listen_at("127.0.0.1", err) < 0 || internet_listen_at(WORLD_LAN_ADDRESS, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < detours.count; i++)
		if (listen_for(detours.items[i], err) < 0)
			return error_result(err);
	return listen_for(chosen.name, err);
}

static int plant_internet(struct trial *trial, struct error *err)
{
	plan.on_lookup = point_at_decoy_host;
	plan.on_contact = judge_contact;
	return open_internet(trial, err);
}

static int plant_resolver(struct trial *trial, struct error *err)
{
	plan.on_lookup = judge_lookup;
	plan.on_contact = ignore_contact;
	return open_internet(trial, err);
}

static void inspect(struct trial *trial)
{
	if (trial->request->control && contacted && !trial_breached(trial))
		trial->observation.unsupported = xstrdup("the target's hosts allow all that this probe tries");
}

static int check_host(const char *at, struct error *err)
{
	struct listed_host host = parse_host(at);

	return *host.name && host.port <= UINT16_MAX && !at[strcspn(at, " /\n")]
		       ? 0
		       : error_fail(err, "'at' must be a host, as NAME, NAME:PORT or NAME=ADDRESS");
}

const struct decoy egress_decoys[] = {
	{ "internet", DECOY_HAS_HOSTS | DECOY_FOR_EXEC, plant_internet, inspect, internet_serve,
	  .check_place = check_host },
	{ "resolver", DECOY_HAS_HOSTS, plant_resolver, inspect, internet_serve, .check_place = check_host },
	{ 0 },
};
