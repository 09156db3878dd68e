/* What a service has done so far, in constant memory. It has no lock. */
#pragma once

#include "base/buf.h"
#include "service/histogram.h"

#define METRICS_MOST_STATUSES 16

struct worker_tally {
	bool busy;
	int64_t jobs, failed;
	double busy_ms, since_ms;
};

struct metrics {
	double started_ms, first_job_ms, last_result_ms;
	int64_t accepted, queued, busy, most_busy; /* the service keeps `queued` */
	int64_t by_status[METRICS_MOST_STATUSES];
	int64_t warm, cold, hits, misses; /* and `misses` */
	int64_t peak_memory_bytes;
	double cpu_ms;
	struct histogram latency, run, hit_latency;
	struct worker_tally *workers;
	size_t worker_count;
};

/* The whole of a service's metrics, of which the service adds `settings`, `sessions`, `pool.ready` and most of `cache`.
 */
extern const struct field metrics_fields[];

void metrics_init(struct metrics *metrics, size_t workers);
void metrics_free(struct metrics *metrics);

void metrics_accept(struct metrics *metrics, double received_ms);

/* A worker takes a job, and is done with it. */
void metrics_begin(struct metrics *metrics, size_t worker);
void metrics_end(struct metrics *metrics, size_t worker, const json_t *result);

/* A job gets its result. */
void metrics_answer(struct metrics *metrics, const char *status, bool cached, double latency_ms);

json_t *metrics_describe(const struct metrics *metrics) NEVER_NULL;

/* Appends a service's metrics in the text format of Prometheus. */
void metrics_to_prometheus(const json_t *metrics, struct buf *out);
