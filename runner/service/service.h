/*
 * Jobs in, results out: a bounded queue, a rate limit, workers with their pools, the cache and the metrics.
 * Every job that is submitted or rejected gets exactly one result. Any thread may call any function.
 */
#pragma once

#include "service/cache.h"

/* An execution's fields, and `id`, `line`, `cached`, `worker` and `latency_ms`. */
extern const struct field service_result_fields[];

/* Gets each result as a line of JSON, on any thread, after the metrics have counted it. While it blocks, that thread
 * takes no job. */
typedef void service_deliver(void *context, const struct buf *line);

struct service_options {
	struct executor_options execution;
	size_t workers;
	size_t queue;	/* how many jobs may wait */
	double rate;	/* jobs begun each second, or 0 for no limit */
	double grace_s; /* only reported: the caller decides when to abort */
	struct session_bounds sessions;
	bool cache;
	struct cache_limits cache_limits;
};

struct service;

int service_open(const struct service_options *options, service_deliver *deliver, void *context,
		 struct service **service, struct error *err);

/* Takes the submission, leaving it empty. Blocks while the queue is full, unless the cache can answer. */
void service_submit(struct service *service, struct submission *submission, bool use_cache, double received_ms);

/* Ends a session after the jobs that are waiting for it, and then delivers `answer` with `closed` added. */
void service_close_session(struct service *service, const char *name, json_t *answer);

/* Answers a line that is no job. */
void service_reject(struct service *service, json_t *id, size_t line, const char *reason, double received_ms);

json_t *service_metrics(struct service *service) NEVER_NULL;

/* `status` (`ok`, `degraded`, `stopping`), `reason`, and the state of the workers and the queue. */
json_t *service_health(struct service *service) NEVER_NULL;

/* Returns how many entries went. Jobs in flight are then neither shared nor kept. */
int64_t service_clear_cache(struct service *service);

/* From now on, jobs that have not begun are answered as cancelled. */
void service_stop(struct service *service);

/* A descriptor that is readable once the service has been stopped. */
int service_stopped_fd(const struct service *service);

/* Stops, and ends the running jobs too. */
void service_abort(struct service *service);

/* Waits until every result has been delivered. Nothing may be submitted afterwards. */
void service_drain(struct service *service);

/* Drains it, and removes its sandboxes. No other thread may be using it. */
void service_close(struct service **service);
