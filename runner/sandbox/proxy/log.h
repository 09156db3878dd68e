/*
 * Where the program tried to connect, in memory that the proxy shares with the supervisor. So the supervisor has no
 * pipe to drain, and can kill the proxy at any moment without losing an entry.
 */
#pragma once

#include "sandbox/proxy/hosts.h"
#include "sandbox/result.h"

/* Counted for allowed and for refused destinations apart, so that a flood of one kind cannot hide the other. */
#define MOST_DESTINATIONS 1000

struct connection_log;

/* Returns the descriptor of an empty log. */
int connection_log_make(struct error *err);

/* Returns NULL and sets errno. */
struct connection_log *connection_log_map(int fd);
void connection_log_unmap(struct connection_log *log);

/* In the proxy, from any thread, before the name is looked up. False if there is no room for it. */
bool connection_log_add(struct connection_log *log, const struct destination *destination, bool allowed);

/* Turns one attempt that was added as allowed into a refusal. */
void connection_log_retract(struct connection_log *log, const struct destination *destination);

/* In the supervisor, once the program has stopped: moves the entries to the result. It trusts none of the memory. */
void connection_log_take(struct connection_log *log, struct exec_result *result);
