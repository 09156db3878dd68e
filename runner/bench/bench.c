/*
 * Runs a benchmark in rounds. Within a round the targets take turns at each workload, in an order that rotates, so a
 * change in the machine's load falls on all alike, and no two targets ever run at once.
 */
#include "bench/bench.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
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
struct bench_cell {
	json_t *samples[PHASES];
	json_t *errors; /* counts by message */
	char *unsupported;
	long ok, failures, retried, retries;
};

struct target_tally {
	double warm_up_ms;
	int faults_in_a_row;
	bool abandoned;
};

struct bench_state {
	const struct bench *bench;
	struct bench_cell *cells;     /* by workload, then target */
	struct target_tally *tallies; /* by target */
	json_t *first_outputs;	      /* by workload, for those with no `expect` */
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
static void find_fault(struct bench_state *state, const struct workload *workload, const struct attempt *attempt,
		       struct buf *why)
{
	const struct exec_result *result = &attempt->result;
	json_auto_t *actual = exec_result_to_json(result);
	const json_t *expect = workload->expect, *first = json_object_get(state->first_outputs, workload->name);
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
		json_object_set(state->first_outputs, workload->name, output);
	}
}

/* Messages may hold ids that differ in every run, so the number of kinds is bounded. */
static void count_error(struct bench_cell *cell, struct buf *why)
{
	secret_redact(why);

	json_auto_t *text = json_from_text(buf_text(why));
	const char *cause = json_string_value(text);
	if (!json_object_get(cell->errors, cause) && json_object_size(cell->errors) >= MOST_CAUSES)
		cause = "other causes";
	json_object_set_new(cell->errors, cause, json_integer(json_get_int(cell->errors, cause, 0) + 1));
}

static void keep_times(struct bench_cell *cell, const struct exec_result *result)
{
	double times[PHASES] = { result->create_ms, result->run_ms, result->cleanup_ms, 0 };

	for (int phase = 0; phase < PHASES; phase++) {
		if (times[phase] < 0)
			continue;
		json_array_append_new(cell->samples[phase], json_from_measure(times[phase]));
		times[PHASES - 1] += times[phase];
	}
}

/* A run that needed a retry is counted but not timed, since its time would be that of the back-off. */
static void record(struct bench_state *state, const struct workload *workload, struct bench_cell *cell,
		   const struct attempt *attempt, bool measured)
{
	AUTO_BUF struct buf why = { 0 };

	if (!measured)
		buf_puts(&why, "in a warm-up run: ");

	size_t blameless = why.length;
	find_fault(state, workload, attempt, &why);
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

static void abandon(struct bench_state *state, size_t target, struct error *cause)
{
	state->tallies[target].abandoned = true;
	json_array_append_new(state->problems, json_from_format("gave up on %s", cause->message));
}

static void take_turn(struct bench_state *state, size_t workload_index, size_t target_index, size_t count,
		      bool measured)
{
	const struct bench *bench = state->bench;
	const struct workload *workload = &bench->workloads[workload_index];
	struct bench_cell *cell = &state->cells[workload_index * bench->target_count + target_index];
	struct target_tally *tally = &state->tallies[target_index];
	struct target *target = bench->targets[target_index];

	if (bench->progress)
		bench->progress(state->done,
				(size_t)(bench->warmup + bench->runs) * bench->workload_count * bench->target_count,
				workload->name, target->name);
	state->done += count;
	if (cell->unsupported || tally->abandoned)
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
			state->cancelled = true;
		else if (attempt->r == -ENOENT && !cell->ok)
			cell->unsupported = cell->unsupported ?: xstrdup(attempt->err.message);
		else
			record(state, workload, cell, attempt, measured);
		tally->faults_in_a_row = attempt->r < 0 && !cell->unsupported ? tally->faults_in_a_row + 1 : 0;
		exec_result_free(&attempt->result);
	}
	if (target_can(target, CAN_LIST) && tally->faults_in_a_row >= FAULTS_IN_A_ROW * (int)count)
		abandon(state, target_index, &attempts[count - 1].err);
}

static bool is_cancelled(struct bench_state *state)
{
	state->cancelled |= fd_readable(state->bench->cancel_fd, 0);
	return state->cancelled;
}

static void run_rounds(struct bench_state *state, long runs, bool measured)
{
	const struct bench *bench = state->bench;

	for (size_t round = 0; runs > 0; round++, runs -= bench->concurrency)
		for (size_t workload = 0; workload < bench->workload_count; workload++)
			for (size_t turn = 0; turn < bench->target_count && !is_cancelled(state); turn++)
				take_turn(state, workload, (bench->baseline + round + turn) % bench->target_count,
					  (size_t)(runs < bench->concurrency ? runs : bench->concurrency), measured);
}

static json_t *describe_cell(const struct bench_state *state, size_t workload, size_t target)
{
	const struct bench *bench = state->bench;
	const struct bench_cell *row = &state->cells[workload * bench->target_count], *cell = &row[target];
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

static void describe_results(const struct bench_state *state, json_t *report)
{
	static const char *const counts[] = { "runs", "ok", "failures", "retried" };
	json_t *results = json_array(), *summary = json_object();

	for (size_t workload = 0; workload < state->bench->workload_count; workload++)
		for (size_t target = 0; target < state->bench->target_count; target++)
			json_array_append_new(results, describe_cell(state, workload, target));
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		json_int_t sum = 0;

		for (size_t k = 0; k < json_array_size(results); k++)
			sum += json_get_int(json_array_get(results, k), counts[i], 0);
		json_object_set_new(summary, counts[i], json_integer(sum));
	}
	json_object_set_new(report, "results", results);
	json_object_set_new(report, "summary", summary);
	json_object_set(report, "problems", state->problems);
}

static void describe_plan(const struct bench_state *state, json_t *report)
{
	const struct bench *bench = state->bench;
	json_t *targets = json_array(), *workloads = json_array();
	struct utsname host = { 0 };

	uname(&host);
	for (size_t i = 0; i < bench->target_count; i++)
		json_array_append_new(targets, json_pack("{so ss so}", "name", json_from_text(bench->targets[i]->name),
							 "kind", bench->targets[i]->definition.kind, "warm_up_ms",
							 json_from_measure(state->tallies[i].warm_up_ms)));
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

static void state_begin(struct bench_state *state)
{
	const struct bench *bench = state->bench;

	state->cells = xcalloc(bench->workload_count * bench->target_count, sizeof *state->cells);
	state->tallies = xcalloc(bench->target_count, sizeof *state->tallies);
	state->first_outputs = json_object();
	state->problems = json_array();
	for (size_t i = 0; i < bench->workload_count * bench->target_count; i++) {
		state->cells[i].errors = json_object();
		for (int phase = 0; phase < PHASES; phase++)
			state->cells[i].samples[phase] = json_array();
	}
}

static void state_end(struct bench_state *state)
{
	for (size_t i = 0; i < state->bench->workload_count * state->bench->target_count; i++) {
		json_decref(state->cells[i].errors);
		free(state->cells[i].unsupported);
		for (int phase = 0; phase < PHASES; phase++)
			json_decref(state->cells[i].samples[phase]);
	}
	free(state->cells);
	free(state->tallies);
	json_decref(state->first_outputs);
	json_decref(state->problems);
}

static void find_faults(const struct bench_state *state, struct bench_faults *faults)
{
	const struct bench *bench = state->bench;
	const char *problem = json_string_value(json_array_get(state->problems, 0));

	faults->abandoned = problem ? xstrdup(problem) : NULL;
	for (size_t i = 0; i < bench->workload_count * bench->target_count; i++) {
		const char *workload = bench->workloads[i / bench->target_count].name;
		const char *target = bench->targets[i % bench->target_count]->name;
		const struct bench_cell *cell = &state->cells[i];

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
	__attribute__((cleanup(state_end))) struct bench_state state = { .bench = bench };
	char started[CLOCK_STAMP_SIZE];
	double start = clock_ms();
	struct error err;

	clock_stamp(started);
	state_begin(&state);
	for (size_t i = 0; i < bench->target_count; i++)
		if (provider_warm_up(bench->targets[i], bench->cancel_fd, &state.tallies[i].warm_up_ms, &err) < 0 &&
		    !is_cancelled(&state))
			abandon(&state, i, &err);
	run_rounds(&state, bench->warmup, false);
	run_rounds(&state, bench->runs, true);

	json_t *report = json_pack("{si s{ss ss} ss so sb}", "version", BENCH_VERSION, "product", "name", "sandproof",
				   "version", SANDPROOF_VERSION, "started", started, "duration_ms",
				   json_from_measure(clock_ms() - start), "complete", !state.cancelled);
	describe_plan(&state, report);
	describe_results(&state, report);
	if (faults)
		find_faults(&state, faults);
	return report;
}
