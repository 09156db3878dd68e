/*
 * A service's sessions, by name: how many there may be, how long one may idle, and what code each has run.
 *
 * Any thread may call any function, but the caller keeps the jobs of one name from overlapping (see workers_add). A
 * session dies with the thread that ran its first job.
 */
#pragma once

#include "target/session.h"

struct session_bounds {
	size_t most;
	double idle_s;
};

extern const struct session_bounds session_bounds_default;

/* `open`, `opened`, `closed`, `expired`, `lost`, `max` and `idle_s` */
extern const struct field sessions_metrics_fields[];

/* A name that a job holds, between sessions_take and sessions_put_back. */
struct named_session {
	struct session *session; /* NULL while there is no state; the holder may start one */
	const struct language *language;
	struct limits limits;
	bool network;
	struct strv allowed_hosts;
	struct buf earlier; /* for the validator: the code that it has run */
};

struct sessions;

struct sessions *sessions_new(const struct session_bounds *bounds) NEVER_NULL;

/* Fails if the name is new and there is no room for it. */
int sessions_take(struct sessions *sessions, const char *name, struct named_session **named, struct error *err);

/* Starts its idle time, or forgets it if it has no live sandbox. */
void sessions_put_back(struct sessions *sessions, struct named_session *named);

/* Returns, once its sandbox is gone, whether there was such a session. */
bool sessions_close(struct sessions *sessions, const char *name);

json_t *sessions_describe(struct sessions *sessions) NEVER_NULL;

/* Ends them all. No other thread may be using it. */
void sessions_free(struct sessions **sessions);

int session_check_name(const json_t *name, struct error *err);
