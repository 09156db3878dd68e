/* The caller's own proxy, as http_proxy, https_proxy, all_proxy and no_proxy name it, in either letter case. */
#pragma once

#include "sandbox/proxy/hosts.h"

struct upstream_proxy {
	struct destination address;
	char *credentials; /* a header line, or ""; NULL if there is no such proxy */
};

struct upstream {
	struct upstream_proxy for_plain, for_tunnels;
	struct strv exceptions;
};

/* Fails on a proxy that we cannot speak to, rather than go round it. Free the struct even then. */
int upstream_read(struct upstream *upstream, struct error *err);

/* NULL to connect directly. */
const struct upstream_proxy *upstream_for(const struct upstream *upstream, const struct destination *destination,
					  bool is_tunnel);

void upstream_free(struct upstream *upstream);
