/* The `bench` action: a benchmark whose figures a case can hold to a budget. */
#include "bench/bench.h"
#include "base/json.h"
#include "engine/actions/action.h"

#define MAPS_OF(table) (&(const struct field){ "", FIELD_MAP, .fields = (table) })

static const struct field input_fields[] = {
	{ "targets", FIELD_LIST, "names or files; by default the run's target", .item = &field_text },
	{ "baseline", FIELD_TEXT, "the target that ratios refer to; by default the first" },
	{ "workloads", FIELD_LIST, "bundled ones; by default all", .item = &field_text },
	{ "language", FIELD_LANGUAGE, "of the workloads; by default python", .alias = "lang" },
	{ "runs", FIELD_INT, "measured runs of each workload on each target" },
	{ "warmup", FIELD_INT, "runs before those" },
	{ "concurrency", FIELD_INT, "runs at once" },
	{ "limits", FIELD_MAP, "what each run may use", .fields = limit_fields },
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

static int read_count(const json_t *input, const char *key, long least, long most, long *count, struct error *err)
{
	*count = (long)json_get_int(input, key, *count);
	return *count < least || *count > most ? error_fail(err, "%s must be from %ld to %ld", key, least, most) : 0;
}

static int plan_workloads(struct bench *bench, const json_t *input, struct error *err)
{
	const struct language *language = language_named(json_get_text(input, "language", "python"));
	const json_t *names = json_object_get(input, "workloads");

	if (read_count(input, "runs", 1, BENCH_MOST_RUNS, &bench->runs, err) < 0 ||
	    read_count(input, "warmup", 0, BENCH_MOST_RUNS, &bench->warmup, err) < 0 ||
	    read_count(input, "concurrency", 1, BENCH_MOST_CONCURRENCY, &bench->concurrency, err) < 0 ||
	    limits_from_json(&bench->limits, json_object_get(input, "limits"), err) < 0)
		return error_result(err);
	for (size_t i = 0; i == 0 || i < json_array_size(names); i++)
		if (bench_add_bundled(bench, json_string_value(json_array_get(names, i)), language, err) < 0)
			return error_result(err);
	return 0;
}

static int plan_targets(struct bench *bench, const json_t *input, const struct target *usual, struct error *err)
{
	const json_t *names = json_object_get(input, "targets");
	const char *baseline = json_get_text(input, "baseline", NULL);

	for (size_t i = 0; i == 0 || i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));
		struct target *target = NULL;
		int r = name ? target_open(name, NULL, &target, err) : target_reopen(usual->definition, &target, err);

		if (r < 0 || bench_add_target(bench, target, err) < 0)
			return error_result(err);
	}
	return baseline ? bench_choose_baseline(bench, baseline, err) : 0;
}

static int check(const json_t *input, struct error *err)
{
	AUTO_BENCH struct bench bench = BENCH_INIT;

	return plan_workloads(&bench, input, err);
}

static int judge(const struct action_context *context, const json_t *definition, json_t *record,
		 struct judgement *judgement, struct error *err)
{
	const json_t *input = json_object_get(definition, "input");
	AUTO_BENCH struct bench bench = BENCH_INIT;

	if (plan_workloads(&bench, input, err) < 0 || plan_targets(&bench, input, context->target, err) < 0)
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
