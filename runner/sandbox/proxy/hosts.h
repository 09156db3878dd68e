/* Where a program may connect: host names and addresses in one spelling, and the rules that they are held to. */
#pragma once

#include <netinet/in.h>

#include "sandbox/defence.h"
#include "sandbox/policy.h"

#define HOST_SIZE 254 /* the longest name in DNS, and a NUL */

struct destination {
	char host[HOST_SIZE]; /* a name in lower case with no final dot, or an address as inet_ntop writes it */
	unsigned port;	      /* in a rule, 0 is any */
	bool is_address;
	struct in6_addr address; /* IPv4 is mapped into it */
};

/*
 * Fills in the host. False for anything but a plain name or address, such as "127.1", which resolvers read in ways of
 * their own; `host` then has the text, for the record.
 */
bool destination_set_host(struct destination *destination, const char *text, size_t length);

/* The same from a socket address, with its port. False unless it is IPv4 or IPv6. */
bool destination_set_address(struct destination *destination, const struct sockaddr *address);

/* HOST:PORT as a URL has it, without the port if that is `usual_port`. The caller frees it. */
char *destination_authority(const struct destination *destination, unsigned usual_port) NEVER_NULL;

/* Whether the first `bits` of two addresses are the same. */
bool address_within(const struct in6_addr *address, const struct in6_addr *network, unsigned bits);

/* Whether it is this machine or its link wherever we run: loopback, link-local, multicast or a cloud's metadata. */
bool destination_is_local(const struct destination *destination);

/* A rule is NAME, *.NAME, an address or [an IPv6 address], perhaps with :PORT. Fails with what is wrong with it. */
int hosts_add(struct strv *rules, const char *rule, struct error *err);

/* Whether some rule covers the destination. An address is covered only by a rule that is that address. */
bool hosts_cover(const struct strv *rules, const struct destination *destination, bool on_any_port);

bool hosts_deny(const struct sandbox_policy *policy, defence_set without, const struct destination *destination);

/* Allowed, and not denied. */
bool hosts_permit(const struct sandbox_policy *policy, defence_set without, const struct destination *destination);
