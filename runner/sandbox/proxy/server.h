/* The proxy's own process: it confines itself, and then serves each connection of the program on a thread. */
#pragma once

#include "sandbox/proxy/log.h"
#include "sandbox/proxy/upstream.h"

/* All threads share it, and none changes it. */
struct proxy_server {
	struct sandbox_policy policy;
	defence_set without;
	struct upstream upstream;
	struct connection_log *log;
};

/*
 * Talks to proxy_start and proxy_attach on the channel, which also carries any failure to start. The caller fills in
 * the first two members. Returns only if the supervisor is gone or has been told of a failure.
 */
void proxy_server_run(struct proxy_server *server, int channel_fd);
