#include "service/batch.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/execution.h"
#include "service/workers.h"

#define USUAL_QUEUE 128
#define USUAL_GRACE_S 5

static const struct flag flags[] = {
	{ "workers", "N", "jobs at once (one for each processor)", 'w' },
	{ "queue", "N", "jobs that may wait, before reading stops (128)" },
	{ "rate", "N", "begin at most this many jobs a second" },
	{ "warm", "LANGUAGES", "those to have waiting from the start: a list, all or none (all)" },
	{ "grace", "TIME", "how long running jobs may go on after SIGTERM (5s)" },
	{ "cache", NULL, "answer a repeated job with its earlier result" },
	{ "cache-ttl", "TIME", "how long a result is kept (1h)" },
	{ "cache-entries", "N", "results kept at most (1000)" },
	{ "cache-bytes", "SIZE", "their size at most (64M)" },
	{ "validate", NULL, "refuse code that is invalid or of high risk" },
	{ "collect", "GLOB", "files to return from each job that names none" },
	{ "metrics", "FILE", "keep the metrics in this file, as JSON" },
	{ "prometheus", "FILE", "keep them in this file, in the text format of Prometheus" },
	{ "json", NULL, "end with the metrics as JSON on stderr, instead of a summary" },
	{ 0 },
};

static int read_cache_flags(const struct args *args, struct service_options *service, struct error *err)
{
	long entries = cache_limits_default.entries;
	double bytes = (double)cache_limits_default.bytes, ttl_s = cache_limits_default.ttl_s;

	service->cache = args_has(args, "cache");
	for (size_t i = 0; i < args->names.count && !service->cache; i++)
		if (text_starts_with(args->names.items[i], "cache-"))
			return error_fail(err, "--%s needs --cache", args->names.items[i]);
	if (args_int(args, "cache-entries", 1, INT32_MAX, &entries, err) < 0 ||
	    args_amount(args, "cache-bytes", FIELD_SIZE, 1, &bytes, err) < 0 ||
	    args_amount(args, "cache-ttl", FIELD_DURATION, 0.001, &ttl_s, err) < 0)
		return error_result(err);
	service->cache_limits = (struct cache_limits){ entries, (int64_t)bytes, ttl_s };
	return 0;
}

static int read_service_flags(const struct args *args, struct service_options *service, struct error *err)
{
	long workers = process_usable_processors(), queue = USUAL_QUEUE;

	service->grace_s = USUAL_GRACE_S;
	if (args_int(args, "workers", 1, WORKERS_MOST, &workers, err) < 0 ||
	    args_int(args, "queue", 1, 1000000, &queue, err) < 0 ||
	    args_amount(args, "rate", FIELD_NUMBER, 0.001, &service->rate, err) < 0 ||
	    args_amount(args, "grace", FIELD_DURATION, 0, &service->grace_s, err) < 0 ||
	    args_session_bounds(args, &service->sessions, err) < 0)
		return error_result(err);
	service->workers = (size_t)workers;
	service->queue = (size_t)queue;
	return read_cache_flags(args, service, err);
}

static int open_input(const struct args *args, int *fd, struct error *err)
{
	const char *path = args->operands.count ? args->operands.items[0] : "-";

	if (args->operands.count > 1)
		return error_fail(err, "give one file of jobs, or none to read standard input");
	*fd = text_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	return *fd < 0 ? error_set(err, errno, "cannot open %s", path) : 0;
}

static void summarise(const json_t *metrics)
{
	const json_t *jobs = json_object_get(metrics, "jobs"), *latency = json_object_get(metrics, "latency_ms");
	json_t *by_status = json_object_get(jobs, "by_status"), *count;
	json_int_t total = json_get_int(jobs, "total", 0);
	json_int_t hits = json_get_int(json_object_get(metrics, "cache"), "hits", 0);
	AUTO_BUF struct buf line = { 0 };
	const char *status;

	buf_printf(&line, "%lld job%s", total, total == 1 ? "" : "s");
	json_object_foreach (by_status, status, count)
		if (json_integer_value(count) > 0)
			buf_printf(&line, ", %lld %s", json_integer_value(count), status);
	if (hits > 0)
		buf_printf(&line, "; %lld from the cache", hits);
	if (total > 0)
		buf_printf(&line, "; %.1f a second; latency: median %.1f ms, p95 %.1f ms",
			   json_get_number(metrics, "throughput_per_s", 0), json_get_number(latency, "p50", 0),
			   json_get_number(latency, "p95", 0));
	cli_say("%s", line.data);
}

static int exit_code_of(const json_t *metrics)
{
	const json_t *jobs = json_object_get(metrics, "jobs"), *by_status = json_object_get(jobs, "by_status");
	json_int_t unjudged = json_get_int(by_status, "sandbox_error", 0) + json_get_int(by_status, "cancelled", 0);

	if (json_get_int(jobs, "failed", 0) > unjudged)
		return EXIT_FAILED;
	return unjudged > 0 ? EXIT_UNJUDGED : EXIT_PASSED;
}

static int run(const struct args *args)
{
	const struct setup_defaults defaults = { "batch", "pool", .passes_variables = true };
	AUTO_SETUP struct setup setup = { 0 };
	AUTO_STRV struct strv collect = { 0 };
	AUTO_CLOSE int in_fd = -1;
	struct batch_options options = { .out_fd = STDOUT_FILENO,
					 .collect = &collect,
					 .metrics_path = args_value(args, "metrics", NULL),
					 .prometheus_path = args_value(args, "prometheus", NULL) };
	json_auto_t *metrics = NULL;
	struct error err;

	if (read_service_flags(args, &options.service, &err) < 0 || open_input(args, &in_fd, &err) < 0 ||
	    setup_open(args, &defaults, &setup, &err) < 0 || setup_read_warm(args, "all", &setup, &err) < 0 ||
	    setup_read_collect(args, &setup, &collect, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	AUTO_CLOSE int signal_fd = cli_catch_signals(&err);
	options.service.execution = setup.options;
	options.in_fd = in_fd;
	options.stop_fd = options.service.execution.stop_fd = signal_fd;
	if (signal_fd < 0 || batch_serve(&options, &metrics, &err) < 0 || audit_check(setup.audit, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	if (args_has(args, "json"))
		cli_write_json(STDERR_FILENO, metrics);
	else
		summarise(metrics);
	return exit_code_of(metrics);
}

const struct command command_batch = {
	.name = "batch",
	.summary = "run jobs from JSON Lines, through the warm pool and the cache",
	.usage = "[FLAGS] [FILE]",
	.examples = "echo '{\"id\": \"a\", \"language\": \"python\", \"code\": \"print(6 * 7)\"}' | sandproof batch\n"
		    "sandproof batch --workers 8 --cache --timeout 5s --prometheus sandproof.prom jobs.jsonl\n"
		    "# A line may also be {\"op\": \"metrics\"}, {\"op\": \"health\"}, {\"op\": \"clear_cache\"}\n"
		    "# or {\"op\": \"close_session\", \"session\": NAME}.",
	.flags = { flags, fork_flags, session_flags, execution_flags, limit_flags },
	.run = run,
};
