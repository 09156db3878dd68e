#include "service/metrics.h"

#include <fcntl.h>
#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "service/executor.h"

static const struct field settings_fields[] = {
	{ "target", FIELD_TEXT },
	{ "workers", FIELD_INT },
	{ "queue", FIELD_INT },
	{ "rate", FIELD_NUMBER },
	{ "validate", FIELD_BOOL },
	{ "warm", FIELD_LIST, .item = &field_text },
	{ "grace_s", FIELD_NUMBER },
	{ "limits", FIELD_MAP, .fields = limit_fields },
	{ 0 },
};

static const struct field jobs_fields[] = {
	{ "accepted", FIELD_INT },
	{ "queued", FIELD_INT },
	{ "running", FIELD_INT },
	{ "total", FIELD_INT, "jobs that have their result" },
	{ "succeeded", FIELD_INT },
	{ "failed", FIELD_INT, "with any status but ok" },
	{ "executed", FIELD_INT, "those that a worker handled" },
	{ "success_rate", FIELD_NUMBER },
	{ "by_status", FIELD_DICT, .item = &(const struct field){ "", FIELD_INT } },
	{ 0 },
};

static const struct field pool_fields[] = {
	{ "size", FIELD_INT },	    { "idle", FIELD_INT },	     { "busy", FIELD_INT },
	{ "most_busy", FIELD_INT }, { "ready", FIELD_INT },	     { "warm_jobs", FIELD_INT },
	{ "cold_jobs", FIELD_INT }, { "utilization", FIELD_NUMBER }, { 0 },
};

static const struct field worker_fields[] = {
	{ "id", FIELD_INT },
	{ "busy", FIELD_BOOL },
	{ "jobs", FIELD_INT },
	{ "failed", FIELD_INT },
	{ "busy_ms", FIELD_NUMBER },
	{ "utilization", FIELD_NUMBER },
	{ 0 },
};

static const struct field cache_fields[] = {
	{ "enabled", FIELD_BOOL },
	{ "max_entries", FIELD_INT },
	{ "max_bytes", FIELD_SIZE },
	{ "ttl_s", FIELD_DURATION },
	{ "entries", FIELD_INT },
	{ "bytes", FIELD_SIZE },
	{ "hits", FIELD_INT },
	{ "misses", FIELD_INT },
	{ "hit_rate", FIELD_NUMBER },
	{ "evictions", FIELD_INT },
	{ "expirations", FIELD_INT },
	{ "latency_ms", FIELD_MAP, "of hits", .fields = histogram_fields },
	{ 0 },
};

static const struct field process_fields[] = {
	{ "memory_bytes", FIELD_SIZE },
	{ "peak_memory_bytes", FIELD_SIZE },
	{ "open_files", FIELD_INT },
	{ "cpu_ms", FIELD_NUMBER },
	{ 0 },
};

const struct field metrics_fields[] = {
	{ "version", FIELD_INT },
	{ "uptime_s", FIELD_DURATION },
	{ "jobs", FIELD_MAP, .fields = jobs_fields },
	{ "latency_ms", FIELD_MAP, "from reading a job to its result", .fields = histogram_fields },
	{ "run_ms", FIELD_MAP, "of the programs themselves", .fields = histogram_fields },
	{ "throughput_per_s", FIELD_NUMBER, "results, from the first job to the last result" },
	{ "cpu_ms", FIELD_NUMBER, "of all jobs together" },
	{ "peak_memory_bytes", FIELD_SIZE, "of the largest job" },
	{ "pool", FIELD_MAP, .fields = pool_fields },
	{ "workers", FIELD_LIST, .item = &(const struct field){ "", FIELD_MAP, .fields = worker_fields } },
	{ "cache", FIELD_MAP, .fields = cache_fields },
	{ "sessions", FIELD_MAP, .fields = sessions_metrics_fields },
	{ "process", FIELD_MAP, "the service itself", .fields = process_fields },
	{ "settings", FIELD_MAP, .fields = settings_fields },
	{ 0 },
};

void metrics_init(struct metrics *metrics, size_t workers)
{
	*metrics = (struct metrics){ .started_ms = clock_ms(),
				     .peak_memory_bytes = -1,
				     .cpu_ms = -1,
				     .workers = xcalloc(workers, sizeof *metrics->workers),
				     .worker_count = workers };
}

void metrics_free(struct metrics *metrics)
{
	free(TAKE(metrics->workers));
}

void metrics_accept(struct metrics *metrics, double received_ms)
{
	if (metrics->accepted++ == 0)
		metrics->first_job_ms = received_ms;
}

void metrics_begin(struct metrics *metrics, size_t worker)
{
	metrics->workers[worker].busy = true;
	metrics->workers[worker].since_ms = clock_ms();
	if (++metrics->busy > metrics->most_busy)
		metrics->most_busy = metrics->busy;
}

void metrics_end(struct metrics *metrics, size_t worker, const json_t *result)
{
	struct worker_tally *tally = &metrics->workers[worker];
	const json_t *time = json_object_get(result, "time");
	double run_ms = json_get_number(time, "run_ms", -1), cpu_ms = json_get_number(time, "cpu_ms", -1);
	int64_t peak = json_get_int(result, "peak_memory_bytes", -1);

	metrics->busy--;
	tally->busy = false;
	tally->busy_ms += clock_ms() - tally->since_ms;
	tally->jobs++;
	tally->failed += !text_equal(json_get_text(result, "status", NULL), "ok");
	if (run_ms < 0)
		return;
	histogram_add(&metrics->run, run_ms);
	++*(json_get_bool(result, "warm", false) ? &metrics->warm : &metrics->cold);
	if (cpu_ms >= 0)
		metrics->cpu_ms = fmax(metrics->cpu_ms, 0) + cpu_ms;
	if (peak > metrics->peak_memory_bytes)
		metrics->peak_memory_bytes = peak;
}

void metrics_answer(struct metrics *metrics, const char *status, bool cached, double latency_ms)
{
	for (size_t i = 0; execution_statuses[i]; i++)
		metrics->by_status[i] += text_equal(status, execution_statuses[i]);
	metrics->last_result_ms = clock_ms();
	histogram_add(&metrics->latency, latency_ms);
	if (cached) {
		metrics->hits++;
		histogram_add(&metrics->hit_latency, latency_ms);
	}
}

static json_t *ratio(double part, double whole)
{
	return json_from_measure(whole > 0 ? part / whole : -1);
}

static json_t *describe_jobs(const struct metrics *metrics)
{
	json_int_t total = metrics->latency.count, succeeded = metrics->by_status[EXEC_OK], executed = 0;
	json_t *by_status = json_object();

	for (size_t i = 0; execution_statuses[i]; i++)
		json_object_set_new(by_status, execution_statuses[i], json_integer(metrics->by_status[i]));
	for (size_t i = 0; i < metrics->worker_count; i++)
		executed += metrics->workers[i].jobs;
	return json_pack("{sI sI sI sI sI sI sI so so}", "accepted", (json_int_t)metrics->accepted, "queued",
			 (json_int_t)metrics->queued, "running", (json_int_t)metrics->busy, "total", total, "succeeded",
			 succeeded, "failed", total - succeeded, "executed", executed, "success_rate",
			 ratio((double)succeeded, (double)total), "by_status", by_status);
}

static void describe_workers(const struct metrics *metrics, double now_ms, json_t *all)
{
	json_int_t size = (json_int_t)metrics->worker_count;
	double uptime_ms = now_ms - metrics->started_ms, all_busy_ms = 0;
	json_t *workers = json_array();

	for (json_int_t i = 0; i < size; i++) {
		const struct worker_tally *tally = &metrics->workers[i];
		double busy_ms = tally->busy_ms + (tally->busy ? now_ms - tally->since_ms : 0);

		all_busy_ms += busy_ms;
		json_array_append_new(workers,
				      json_pack("{sI sb sI sI so so}", "id", i + 1, "busy", tally->busy, "jobs",
						(json_int_t)tally->jobs, "failed", (json_int_t)tally->failed, "busy_ms",
						json_from_measure(busy_ms), "utilization", ratio(busy_ms, uptime_ms)));
	}
	json_object_set_new(all, "pool",
			    json_pack("{sI sI sI sI sI sI so}", "size", size, "idle", size - metrics->busy, "busy",
				      (json_int_t)metrics->busy, "most_busy", (json_int_t)metrics->most_busy,
				      "warm_jobs", (json_int_t)metrics->warm, "cold_jobs", (json_int_t)metrics->cold,
				      "utilization", ratio(all_busy_ms, uptime_ms * (double)size)));
	json_object_set_new(all, "workers", workers);
}

static json_t *status_bytes(const char *status, const char *label)
{
	const char *line = strstr(status, label);

	return line ? json_integer(strtoll(line + strlen(label), NULL, 10) * 1024) : json_null();
}

static json_t *describe_process(void)
{
	AUTO_STRV struct strv descriptors = { 0 };
	struct timespec cpu = { 0 };
	char status[4096];
	struct error ignored;

	file_peek(AT_FDCWD, "/proc/self/status", status, sizeof status);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);

	bool listed = folder_list("/proc/self/fd", &descriptors, &ignored) == 0;
	return json_pack("{so so so so}", "memory_bytes", status_bytes(status, "VmRSS:"), "peak_memory_bytes",
			 status_bytes(status, "VmHWM:"), "open_files",
			 listed ? json_integer((json_int_t)descriptors.count - 1) : json_null(), "cpu_ms",
			 json_from_measure((double)cpu.tv_sec * 1e3 + (double)cpu.tv_nsec / 1e6));
}

json_t *metrics_describe(const struct metrics *metrics)
{
	double now_ms = clock_ms(), active_s = (metrics->last_result_ms - metrics->first_job_ms) / 1e3;
	json_t *all = json_pack(
		"{si so so so so so so so}", "version", 1, "uptime_s",
		json_from_measure((now_ms - metrics->started_ms) / 1e3), "jobs", describe_jobs(metrics), "latency_ms",
		histogram_describe(&metrics->latency), "run_ms", histogram_describe(&metrics->run), "throughput_per_s",
		ratio((double)metrics->latency.count, active_s), "cpu_ms", json_from_measure(metrics->cpu_ms),
		"peak_memory_bytes",
		metrics->peak_memory_bytes < 0 ? json_null() : json_integer(metrics->peak_memory_bytes));

	describe_workers(metrics, now_ms, all);
	json_object_set_new(all, "cache",
			    json_pack("{sI sI so so}", "hits", (json_int_t)metrics->hits, "misses",
				      (json_int_t)metrics->misses, "hit_rate",
				      ratio((double)metrics->hits, (double)(metrics->hits + metrics->misses)),
				      "latency_ms", histogram_describe(&metrics->hit_latency)));
	json_object_set_new(all, "process", describe_process());
	return all;
}
