/* The `bench` action: a benchmark whose figures a case can hold to a budget. */
#include "bench/bench.h"
#include "base/json.h"
#include "engine/actions/action.h"

#define MAPS_OF(table) (&(const struct field){ "", FIELD_MAP, .fields = (table) })

struct bench_input {
	const json_t *targets, *workloads, *limits;
	const char *baseline, *language;
	long runs, warmup, concurrency;
};

static const struct field input_fields[] = {
	{ "targets", FIELD_LIST, "names or files; by default the run's target", .item = &field_text,
	  INTO(bench_input, targets) },
	{ "baseline", FIELD_TEXT, "the target that ratios refer to; by default the first",
	  INTO(bench_input, baseline) },
	{ "workloads", FIELD_LIST, "bundled ones; by default all", .item = &field_text, INTO(bench_input, workloads) },
	{ "language", FIELD_LANGUAGE, "of the workloads; by default python", .alias = "lang",
	  INTO(bench_input, language) },
	{ "runs", FIELD_INT, "measured runs of each workload on each target", INTO(bench_input, runs) },
	{ "warmup", FIELD_INT, "runs before those", INTO(bench_input, warmup) },
	{ "concurrency", FIELD_INT, "runs at once", INTO(bench_input, concurrency) },
	{ "limits", FIELD_MAP, "what each run may use", .fields = limit_fields, INTO(bench_input, limits) },
	{ 0 },
};

static const struct field phase_fields[] = {
	{ "median_ms", FIELD_NUMBER },
	{ "p95_ms", FIELD_NUMBER },
	{ "p99_ms", FIELD_NUMBER },
	{ "min_ms", FIELD_NUMBER },
	{ "max_ms", FIELD_NUMBER },
	{ "mean_ms", FIELD_NUMBER },
	{ "stddev_ms", FIELD_NUMBER },
	{ "iqr_ms", FIELD_NUMBER },
	{ "ratio", FIELD_NUMBER },
	{ "ratio_low", FIELD_NUMBER },
	{ "ratio_high", FIELD_NUMBER },
	{ "samples_ms", FIELD_ANY },
	{ 0 },
};

static const struct field count_fields[] = {
	{ "runs", FIELD_INT }, { "ok", FIELD_INT }, { "failures", FIELD_INT }, { "retried", FIELD_INT }, { 0 },
};

static const struct field cell_fields[] = {
	{ "workload", FIELD_TEXT },
	{ "target", FIELD_TEXT },
	FIELDS_FROM(count_fields),
	{ "retries", FIELD_INT },
	{ "errors", FIELD_ANY },
	{ "unsupported", FIELD_TEXT },
	{ "create", FIELD_MAP, .fields = phase_fields },
	{ "run", FIELD_MAP, .fields = phase_fields },
	{ "cleanup", FIELD_MAP, .fields = phase_fields },
	{ "total", FIELD_MAP, .fields = phase_fields },
	{ 0 },
};

static const struct field result_fields[] = {
	{ "complete", FIELD_BOOL, "false if it was interrupted" },
	{ "duration_ms", FIELD_NUMBER, "of the whole benchmark" },
	{ "settings", FIELD_ANY, "runs, warmup, concurrency and baseline" },
	{ "targets", FIELD_ANY, "name, kind and warm_up_ms of each" },
	{ "workloads", FIELD_ANY, "name, language and sha256 of each" },
	{ "results", FIELD_LIST, "one for each workload on each target", .item = MAPS_OF(cell_fields) },
	{ "summary", FIELD_MAP, "counts over all results", .fields = count_fields },
	FIELDS_FROM(action_cost_fields),
	{ 0 },
};

static int check_count(const char *key, long count, long least, long most, struct error *err)
{
	return count < least || count > most ? error_fail(err, "%s must be from %ld to %ld", key, least, most) : 0;
}

static int plan_workloads(struct bench *bench, const json_t *normal, struct bench_input *input, struct error *err)
{
	*input = (struct bench_input){
		.language = "python", .runs = bench->runs, .warmup = bench->warmup, .concurrency = bench->concurrency
	};
	members_read(input_fields, normal, input);
	bench->runs = input->runs;
	bench->warmup = input->warmup;
	bench->concurrency = input->concurrency;

	const struct language *language = language_named(input->language);
	const json_t *names = input->workloads;
	if (check_count("runs", bench->runs, 1, BENCH_MOST_RUNS, err) < 0 ||
	    check_count("warmup", bench->warmup, 0, BENCH_MOST_RUNS, err) < 0 ||
	    check_count("concurrency", bench->concurrency, 1, BENCH_MOST_CONCURRENCY, err) < 0 ||
	    limits_from_json(&bench->limits, input->limits, err) < 0)
		return error_result(err);
	for (size_t i = 0; i == 0 || i < json_array_size(names); i++)
		if (bench_add_bundled(bench, json_string_value(json_array_get(names, i)), language, err) < 0)
			return error_result(err);
	return 0;
}

static int plan_targets(struct bench *bench, const struct bench_input *input, const struct target *usual,
			struct error *err)
{
	const json_t *names = input->targets;

	for (size_t i = 0; i == 0 || i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));
		struct target *target = NULL;
		int r = name ? target_open(name, NULL, &target, err) : target_copy(usual, &target, err);

		if (r < 0 || bench_add_target(bench, target, err) < 0)
			return error_result(err);
	}
	return input->baseline ? bench_choose_baseline(bench, input->baseline, err) : 0;
}

static int check(const json_t *normal, struct error *err)
{
	AUTO_BENCH struct bench bench = BENCH_INIT;
	struct bench_input input;

	return plan_workloads(&bench, normal, &input, err);
}

static int judge(const struct action_context *context, const struct test_case *test, json_t *record,
		 struct judgement *judgement, struct error *err)
{
	AUTO_BENCH struct bench bench = BENCH_INIT;
	struct bench_input input;

	if (plan_workloads(&bench, test->input, &input, err) < 0 ||
	    plan_targets(&bench, &input, context->target, err) < 0)
		return error_result(err);
	bench.cancel_fd = context->cancel_fd;
	bench.confines = true;

	AUTO_BENCH_FAULTS struct bench_faults faults = { 0 };
	json_object_set_new(record, "result", bench_run(&bench, &faults));
	if (faults.abandoned)
		return error_fail(err, "%s", faults.abandoned);
	/* A budget that the surviving runs meet says nothing of those that failed, so these decide first. */
	if (faults.failed)
		judgement_set(judgement, OUTCOME_FAIL, faults.failed);
	else
		judgement_set(judgement, faults.unsupported ? OUTCOME_SKIP : OUTCOME_PASS, faults.unsupported);
	return 0;
}

const struct action action_bench = {
	.schema = { .name = "bench", .input = input_fields, .result = result_fields, .check = check },
	.component = "sandbox",
	.any_target = true,
	.judge = judge,
};
