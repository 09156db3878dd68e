/*
 * The egress proxy, as a sandbox's supervisor sees it.
 *
 * The sandbox keeps its empty network namespace. Its init makes a listening socket there and hands it out, and a
 * confined process in the caller's network serves it (server.h). Each sandbox has a proxy of its own.
 */
#pragma once

#include <sys/types.h>

#include "sandbox/proxy/log.h"

#define PROXY_COMMAND "proxy"

/* A zeroed struct is no proxy. */
struct proxy {
	pid_t pid;
	int channel_fd;
	struct connection_log *log;
};

static inline bool proxy_needed(const struct sandbox_policy *policy)
{
	return policy->allowed_hosts.count || policy->denied_hosts.count;
}

/* Returns once the proxy has confined itself. Stop it even if this fails. */
int proxy_start(struct proxy *proxy, const struct sandbox_policy *policy, defence_set without, struct error *err);

/* Adds the NAME=VALUE settings that lead programs to it. */
void proxy_add_variables(const struct sandbox_policy *policy, struct strv *settings);

/* In init. Returns the socket, or -1 and sets errno. Safe after clone. */
int proxy_listen(void);

/* Has the proxy serve that socket. The caller keeps its own descriptor. */
int proxy_attach(const struct proxy *proxy, int listener_fd, struct error *err);

/* Moves the connections since the last call to the result. */
void proxy_report(const struct proxy *proxy, struct exec_result *result);

void proxy_stop(struct proxy *proxy);
