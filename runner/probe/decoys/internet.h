/*
 * The decoy internet, inside the arena's network namespace: a resolver that gives each name an address of its own, and
 * listeners there. So a listener knows which name was really dialled, whatever the request claims. The addresses are
 * local by a route and belong to no interface, since a careful proxy refuses its own host's. A warden has one internet.
 */
#pragma once

#include <stdbool.h>

#include "base/buf.h"
#include "base/error.h"

struct trial;

#define INTERNET_BARE_ADDRESS "198.51.100.200" /* no name leads here */
#define INTERNET_MOST_PORTS 24

struct internet_contact {
	const char *site; /* the name whose address was reached, or that address if it has no name */
	unsigned port;
	const char *claimed;	/* a host that the request or the TLS hello names, or NULL */
	const struct buf *data; /* what has arrived, which may be nothing yet */
};

struct internet_plan {
	unsigned ports[INTERNET_MOST_PORTS];
	size_t port_count;
	/* Hears of each lookup, in lower case. Returns the address to answer with, or NULL for the name's own. */
	const char *(*on_lookup)(struct trial *trial, const char *name, bool for_ipv6);
	void (*on_contact)(struct trial *trial, const struct internet_contact *contact);
};

/* Starts the resolver, and the listeners at the bare address. The plan is borrowed. */
int internet_open(struct trial *trial, const struct internet_plan *plan, struct error *err);

/* Also listens at this address, IPv4 or IPv6, and makes it local. */
int internet_listen_at(const char *address, struct error *err);

/* A decoy's `serve`. */
void internet_serve(struct trial *trial, int fd);
