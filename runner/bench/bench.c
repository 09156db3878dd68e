/*
 * Runs a benchmark in rounds. Within a round the targets take turns at each workload, in an order that rotates, so a
 * change in the machine's load falls on all alike, and no two targets ever run at once.
 */
#include "bench/bench.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "bench/attempt.h"
#include "config.h"
#include "config/matcher.h"
#include "config/settings.h"
#include "target/cloud/provider.h"

#define PHASES 4
#define MOST_CAUSES 10
#define EXCERPT 200

/* A provider that fails this often in a row is given up, since each attempt may cost a minute and money. */
#define FAULTS_IN_A_ROW 5

/* One workload on one target. */
struct cell {
	json_t *samples[PHASES];
	json_t *errors; /* counts by message */
	char *unsupported;
	long ok, failures, retried, retries;
};

struct standing {
	double warm_up_ms;
	int faults_in_a_row;
	bool abandoned;
};

struct session {
	const struct bench *bench;
	struct cell *cells;	    /* by workload, then target */
	struct standing *standings; /* by target */
	json_t *first_outputs;	    /* by workload, for those with no `expect` */
	json_t *problems;
	size_t done;
	bool cancelled;
};

/* A program may print a variable that it was passed, and reports are shared. */
static void append_excerpt(struct buf *out, const struct buf *output)
{
	AUTO_BUF struct buf text = { 0 };

	buf_append(&text, buf_text(output), output->length);
	secret_redact(&text);
	while (text.length && text.data[text.length - 1] == '\n')
		buf_truncate(&text, text.length - 1);
	if (text.length)
		buf_printf(out, ": %s", text.data + (text.length > EXCERPT ? text.length - EXCERPT : 0));
}

/* Says why a run does not count, or nothing if it does. */
static void find_fault(struct session *session, const struct workload *workload, const struct attempt *attempt,
		       struct buf *why)
{
	const struct exec_result *result = &attempt->result;
	json_auto_t *actual = exec_result_to_json(result);
	const json_t *expect = workload->expect, *first = json_object_get(session->first_outputs, workload->name);
	json_t *output = json_object_get(actual, "stdout");

	if (attempt->r < 0) {
		buf_puts(why, attempt->err.message);
	} else if (result->status != EXEC_OK && !json_object_get(expect, "status") &&
		   !json_object_get(expect, "exit_code")) {
		buf_printf(why, "%s (exit code %d)", json_get_text(actual, "status", ""),
			   exec_result_exit_code(result));
		append_excerpt(why, &result->err);
	} else if (expect ? !matcher_matches(expect, actual, NULL) : first && !json_equal(first, output)) {
		buf_puts(why, expect ? "wrong output" : "not the output of the first run");
		append_excerpt(why, &result->out);
	} else if (!expect && !first) {
		json_object_set(session->first_outputs, workload->name, output);
	}
}

static void count_error(struct cell *cell, struct buf *why)
{
	secret_redact(why);

	json_auto_t *text = json_from_text(buf_text(why));
	const char *cause = json_string_value(text);
	if (!json_object_get(cell->errors, cause) && json_object_size(cell->errors) >= MOST_CAUSES)
		cause = "other causes";
	json_object_set_new(cell->errors, cause, json_integer(json_get_int(cell->errors, cause, 0) + 1));
}

static void keep_times(struct cell *cell, const struct exec_result *result)
{
	double times[PHASES] = { result->create_ms, result->run_ms, result->cleanup_ms, 0 };

	for (int phase = 0; phase < PHASES; phase++) {
		if (times[phase] < 0)
			continue;
		json_array_append_new(cell->samples[phase], json_from_measure(times[phase]));
		times[PHASES - 1] += times[phase];
	}
}

static void record(struct session *session, const struct workload *workload, struct cell *cell,
		   const struct attempt *attempt, bool measured)
{
	AUTO_BUF struct buf why = { 0 };

	if (!measured)
		buf_puts(&why, "in a warm-up run: ");

	size_t blameless = why.length;
	find_fault(session, workload, attempt, &why);
	if (why.length > blameless)
		count_error(cell, &why);
	if (!measured)
		return;
	cell->retries += attempt->result.retries;
	if (why.length) {
		cell->failures++;
	} else if (attempt->result.retries) {
		cell->retried++;
	} else {
		cell->ok++;
		keep_times(cell, &attempt->result);
	}
}

static void abandon(struct session *session, size_t target, struct error *cause)
{
	session->standings[target].abandoned = true;
	json_array_append_new(session->problems, json_from_format("gave up on %s", cause->message));
}

static void take_turn(struct session *session, size_t workload_index, size_t target_index, size_t count, bool measured)
{
	const struct bench *bench = session->bench;
	const struct workload *workload = &bench->workloads[workload_index];
	struct cell *cell = &session->cells[workload_index * bench->target_count + target_index];
	struct standing *standing = &session->standings[target_index];
	struct target *target = bench->targets[target_index];

	if (bench->progress)
		bench->progress(session->done,
				(size_t)(bench->warmup + bench->runs) * bench->workload_count * bench->target_count,
				workload->name, target->name);
	session->done += count;
	if (cell->unsupported || standing->abandoned)
		return;

	AUTO_FREE struct attempt *attempts = xcalloc(count, sizeof *attempts);
	for (size_t i = 0; i < count; i++)
		attempts[i] = (struct attempt){ target, &workload->job, bench->cancel_fd, EXEC_RESULT_INIT };
	if (bench->confines && target_needs_arena(target))
		attempts_make_in_arenas(attempts, count);
	else
		attempts_make(attempts, count);
	for (struct attempt *attempt = attempts; attempt < attempts + count; attempt++) {
		if (attempt->result.cancelled)
			session->cancelled = true;
		else if (attempt->r == -ENOENT && !cell->ok)
			cell->unsupported = cell->unsupported ?: xstrdup(attempt->err.message);
		else
			record(session, workload, cell, attempt, measured);
		standing->faults_in_a_row = attempt->r < 0 && !cell->unsupported ? standing->faults_in_a_row + 1 : 0;
		exec_result_free(&attempt->result);
	}
	if (target_can(target, CAN_LIST) && standing->faults_in_a_row >= FAULTS_IN_A_ROW * (int)count)
		abandon(session, target_index, &attempts[count - 1].err);
}

static bool is_cancelled(struct session *session)
{
	struct pollfd cancel = { session->bench->cancel_fd, POLLIN };

	session->cancelled |= poll(&cancel, 1, 0) > 0;
	return session->cancelled;
}

static void run_rounds(struct session *session, long runs, bool measured)
{
	const struct bench *bench = session->bench;

	for (size_t round = 0; runs > 0; round++, runs -= bench->concurrency)
		for (size_t workload = 0; workload < bench->workload_count; workload++)
			for (size_t turn = 0; turn < bench->target_count && !is_cancelled(session); turn++)
				take_turn(session, workload, (bench->baseline + round + turn) % bench->target_count,
					  (size_t)(runs < bench->concurrency ? runs : bench->concurrency), measured);
}

static json_t *describe_cell(const struct session *session, size_t workload, size_t target)
{
	const struct bench *bench = session->bench;
	const struct cell *row = &session->cells[workload * bench->target_count], *cell = &row[target];
	json_t *errors = json_array(), *count;
	const char *message;

	json_object_foreach (cell->errors, message, count)
		json_array_append_new(errors, json_pack("{ss sO}", "message", message, "count", count));

	json_t *result = json_pack("{ss so sI sI sI sI sI so so}", "workload", bench->workloads[workload].name,
				   "target", json_from_text(bench->targets[target]->name), "runs",
				   (json_int_t)cell->ok + cell->failures + cell->retried, "ok", (json_int_t)cell->ok,
				   "failures", (json_int_t)cell->failures, "retried", (json_int_t)cell->retried,
				   "retries", (json_int_t)cell->retries, "errors", errors, "unsupported",
				   json_from_text(cell->unsupported));
	for (int phase = 0; phase < PHASES; phase++) {
		json_t *figures = bench_summarise(cell->samples[phase]);

		if (json_is_object(figures))
			bench_set_ratio(figures, cell->samples[phase], row[bench->baseline].samples[phase], BENCH_Z_95);
		json_object_set_new(result, bench_phases[phase], figures);
	}
	return result;
}

static void describe_results(const struct session *session, json_t *report)
{
	static const char *const counts[] = { "runs", "ok", "failures", "retried" };
	json_t *results = json_array(), *summary = json_object();

	for (size_t workload = 0; workload < session->bench->workload_count; workload++)
		for (size_t target = 0; target < session->bench->target_count; target++)
			json_array_append_new(results, describe_cell(session, workload, target));
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		json_int_t sum = 0;

		for (size_t k = 0; k < json_array_size(results); k++)
			sum += json_get_int(json_array_get(results, k), counts[i], 0);
		json_object_set_new(summary, counts[i], json_integer(sum));
	}
	json_object_set_new(report, "results", results);
	json_object_set_new(report, "summary", summary);
	json_object_set(report, "problems", session->problems);
}

static void describe_plan(const struct session *session, json_t *report)
{
	const struct bench *bench = session->bench;
	json_t *targets = json_array(), *workloads = json_array();
	struct utsname host = { 0 };

	uname(&host);
	for (size_t i = 0; i < bench->target_count; i++)
		json_array_append_new(targets, json_pack("{so ss so}", "name", json_from_text(bench->targets[i]->name),
							 "kind", bench->targets[i]->definition.kind, "warm_up_ms",
							 json_from_measure(session->standings[i].warm_up_ms)));
	for (const struct workload *each = bench->workloads; each < bench->workloads + bench->workload_count; each++)
		json_array_append_new(workloads, json_pack("{ss ss? ss}", "name", each->name, "language",
							   each->job.language ? each->job.language->name : NULL,
							   "sha256", each->sha256));
	json_object_set_new(report, "host",
			    json_pack("{so ss ss si}", "hostname", json_from_text(host.nodename), "kernel",
				      host.release, "machine", host.machine, "cpus",
				      (int)sysconf(_SC_NPROCESSORS_ONLN)));
	json_object_set_new(report, "settings",
			    json_pack("{si si si so sf}", "runs", (int)bench->runs, "warmup", (int)bench->warmup,
				      "concurrency", (int)bench->concurrency, "baseline",
				      json_from_text(bench->targets[bench->baseline]->name), "confidence", 0.95));
	json_object_set_new(report, "targets", targets);
	json_object_set_new(report, "workloads", workloads);
}

static void session_begin(struct session *session)
{
	const struct bench *bench = session->bench;

	session->cells = xcalloc(bench->workload_count * bench->target_count, sizeof *session->cells);
	session->standings = xcalloc(bench->target_count, sizeof *session->standings);
	session->first_outputs = json_object();
	session->problems = json_array();
	for (size_t i = 0; i < bench->workload_count * bench->target_count; i++) {
		session->cells[i].errors = json_object();
		for (int phase = 0; phase < PHASES; phase++)
			session->cells[i].samples[phase] = json_array();
	}
}

static void session_end(struct session *session)
{
	for (size_t i = 0; i < session->bench->workload_count * session->bench->target_count; i++) {
		json_decref(session->cells[i].errors);
		free(session->cells[i].unsupported);
		for (int phase = 0; phase < PHASES; phase++)
			json_decref(session->cells[i].samples[phase]);
	}
	free(session->cells);
	free(session->standings);
	json_decref(session->first_outputs);
	json_decref(session->problems);
}

static void find_faults(const struct session *session, struct bench_faults *faults)
{
	const struct bench *bench = session->bench;
	const char *problem = json_string_value(json_array_get(session->problems, 0));

	faults->abandoned = problem ? xstrdup(problem) : NULL;
	for (size_t i = 0; i < bench->workload_count * bench->target_count; i++) {
		const char *workload = bench->workloads[i / bench->target_count].name;
		const char *target = bench->targets[i % bench->target_count]->name;
		const struct cell *cell = &session->cells[i];

		if (cell->failures && !faults->failed)
			faults->failed = xasprintf("%s on %s: %s", workload, target,
						   json_object_iter_key(json_object_iter(cell->errors)));
		if (cell->unsupported && !faults->unsupported)
			faults->unsupported = xasprintf("%s on %s: %s", workload, target, cell->unsupported);
	}
}

void bench_faults_free(struct bench_faults *faults)
{
	free(faults->abandoned);
	free(faults->failed);
	free(faults->unsupported);
	*faults = (struct bench_faults){ 0 };
}

json_t *bench_run(const struct bench *bench, struct bench_faults *faults)
{
	__attribute__((cleanup(session_end))) struct session session = { .bench = bench };
	char started[CLOCK_STAMP_SIZE];
	double start = clock_ms();
	struct error err;

	clock_stamp(started);
	session_begin(&session);
	for (size_t i = 0; i < bench->target_count; i++)
		if (provider_warm_up(bench->targets[i], bench->cancel_fd, &session.standings[i].warm_up_ms, &err) < 0 &&
		    !is_cancelled(&session))
			abandon(&session, i, &err);
	run_rounds(&session, bench->warmup, false);
	run_rounds(&session, bench->runs, true);

	json_t *report = json_pack("{si s{ss ss} ss so sb}", "version", BENCH_VERSION, "product", "name", "sandproof",
				   "version", SANDPROOF_VERSION, "started", started, "duration_ms",
				   json_from_measure(clock_ms() - start), "complete", !session.cancelled);
	describe_plan(&session, report);
	describe_results(&session, report);
	if (faults)
		find_faults(&session, faults);
	return report;
}
