/* The metrics, from their JSON, in the text format of Prometheus: base units, and counters that end in _total. */
#include <time.h>

#include "base/json.h"
#include "service/metrics.h"

#define MS 1e-3

struct series {
	const char *name, *type;
	const char *group, *key; /* where it is in the JSON; the group may be NULL */
	double scale;
	const char *help;
};

static const struct series plain[] = {
	{ "uptime_seconds", "gauge", NULL, "uptime_s", 1, "Time since the service started." },
	{ "jobs_accepted_total", "counter", "jobs", "accepted", 1, "Jobs that were read." },
	{ "jobs_queued", "gauge", "jobs", "queued", 1, "Jobs that are waiting." },
	{ "queue_capacity", "gauge", "settings", "queue", 1, "Jobs that may wait before reading stops." },
	{ "success_ratio", "gauge", "jobs", "success_rate", 1, "Share of all results that were ok." },
	{ "throughput_jobs_per_second", "gauge", NULL, "throughput_per_s", 1,
	  "From the first job to the last result." },
	{ "job_cpu_seconds_total", "counter", NULL, "cpu_ms", MS, "Processor time of all jobs." },
	{ "job_peak_memory_bytes", "gauge", NULL, "peak_memory_bytes", 1, "Peak memory of the largest job." },
	{ "pool_workers", "gauge", "pool", "size", 1, "Workers in all." },
	{ "pool_busy_workers", "gauge", "pool", "busy", 1, "Workers that have a job." },
	{ "pool_ready_sandboxes", "gauge", "pool", "ready", 1, "Warm sandboxes that are waiting." },
	{ "pool_warm_jobs_total", "counter", "pool", "warm_jobs", 1, "Jobs that ran in a sandbox of the pool." },
	{ "pool_cold_jobs_total", "counter", "pool", "cold_jobs", 1, "Jobs that ran in a sandbox of their own." },
	{ "cache_hits_total", "counter", "cache", "hits", 1, "Jobs that were served without running." },
	{ "cache_misses_total", "counter", "cache", "misses", 1, "Jobs that the cache could not serve." },
	{ "cache_evictions_total", "counter", "cache", "evictions", 1, "Entries dropped to make room." },
	{ "cache_expirations_total", "counter", "cache", "expirations", 1, "Entries dropped for their age." },
	{ "cache_entries", "gauge", "cache", "entries", 1, "Results in the cache." },
	{ "cache_bytes", "gauge", "cache", "bytes", 1, "Size of the results in the cache." },
	{ "sessions_open", "gauge", "sessions", "open", 1, "Sessions that hold a sandbox." },
	{ "sessions_capacity", "gauge", "sessions", "max", 1, "Sessions that may be open." },
	{ "sessions_opened_total", "counter", "sessions", "opened", 1, "Sessions that were started." },
	{ "sessions_closed_total", "counter", "sessions", "closed", 1, "Sessions closed on request." },
	{ "sessions_expired_total", "counter", "sessions", "expired", 1, "Sessions ended for being idle." },
	{ "sessions_lost_total", "counter", "sessions", "lost", 1, "Sessions whose interpreter ended or was killed." },
	{ "process_resident_memory_bytes", "gauge", "process", "memory_bytes", 1, "Memory of the service itself." },
	{ "process_open_fds", "gauge", "process", "open_files", 1, "Descriptors of the service itself." },
	{ "process_cpu_seconds_total", "counter", "process", "cpu_ms", MS, "Processor time of the service itself." },
};

static const struct series by_worker[] = {
	{ "worker_jobs_total", "counter", NULL, "jobs", 1, "Jobs that each worker handled." },
	{ "worker_failed_jobs_total", "counter", NULL, "failed", 1, "Those of them that were not ok." },
	{ "worker_busy_seconds_total", "counter", NULL, "busy_ms", MS, "Time that each worker spent on jobs." },
};

static const struct series summaries[] = {
	{ "job_latency_seconds", "summary", NULL, "latency_ms", MS, "From reading a job to its result." },
	{ "job_run_seconds", "summary", NULL, "run_ms", MS, "Time that programs ran." },
};

static void heading(struct buf *out, const struct series *series)
{
	buf_printf(out, "# HELP sandproof_%s %s\n# TYPE sandproof_%s %s\n", series->name, series->help, series->name,
		   series->type);
}

/* A figure that was not measured gets no sample. */
static void sample(struct buf *out, const char *name, const char *suffix, const json_t *value, double scale)
{
	if (json_is_number(value))
		buf_printf(out, "sandproof_%s%s %.15g\n", name, suffix, json_number_value(value) * scale);
}

static void append_summary(struct buf *out, const struct series *series, const json_t *histogram)
{
	heading(out, series);
	sample(out, series->name, "{quantile=\"0.5\"}", json_object_get(histogram, "p50"), series->scale);
	sample(out, series->name, "{quantile=\"0.95\"}", json_object_get(histogram, "p95"), series->scale);
	sample(out, series->name, "{quantile=\"0.99\"}", json_object_get(histogram, "p99"), series->scale);
	sample(out, series->name, "_sum", json_object_get(histogram, "sum"), series->scale);
	sample(out, series->name, "_count", json_object_get(histogram, "count"), 1);
}

static void append_statuses(struct buf *out, json_t *by_status)
{
	const struct series series = { "jobs_total", "counter", .help = "Results, by status." };
	const char *status;
	json_t *count;

	heading(out, &series);
	json_object_foreach (by_status, status, count) {
		AUTO_FREE char *label = xasprintf("{status=\"%s\"}", status);

		sample(out, series.name, label, count, 1);
	}
}

static void append_workers(struct buf *out, const struct series *series, const json_t *workers)
{
	heading(out, series);
	for (size_t i = 0; i < json_array_size(workers); i++) {
		AUTO_FREE char *label = xasprintf("{worker=\"%zu\"}", i + 1);

		sample(out, series->name, label, json_object_get(json_array_get(workers, i), series->key),
		       series->scale);
	}
}

void metrics_to_prometheus(const json_t *metrics, struct buf *out)
{
	const struct series written = { "metrics_timestamp_seconds", "gauge", .help = "When this file was written." };
	json_auto_t *now = json_integer(time(NULL));

	append_statuses(out, json_object_get(json_object_get(metrics, "jobs"), "by_status"));
	for (const struct series *series = plain; series < plain + COUNT_OF(plain); series++) {
		const json_t *group = series->group ? json_object_get(metrics, series->group) : metrics;

		heading(out, series);
		sample(out, series->name, "", json_object_get(group, series->key), series->scale);
	}
	for (size_t i = 0; i < COUNT_OF(summaries); i++)
		append_summary(out, &summaries[i], json_object_get(metrics, summaries[i].key));
	for (size_t i = 0; i < COUNT_OF(by_worker); i++)
		append_workers(out, &by_worker[i], json_object_get(metrics, "workers"));
	heading(out, &written);
	sample(out, written.name, "", now, 1);
}
