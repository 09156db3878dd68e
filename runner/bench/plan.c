/* What a benchmark is to run, and where. */
#include "base/encoding.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "bench/bench.h"
#include "config/document.h"

const struct field bench_workload_fields[] = {
	{ "name", FIELD_TEXT, "what the results call it", .required = true, .alias = "id" },
	FIELDS_FROM(job_fields),
	{ "expect", FIELD_MATCHER, "what each run must give", .fields = exec_result_fields },
	{ 0 },
};

static const struct field file_fields[] = {
	{ "version", FIELD_INT, "of this format: 1" },
	{ "workloads", FIELD_LIST, "the programs to time", .required = true,
	  .item = &(const struct field){ "", FIELD_MAP, .fields = bench_workload_fields } },
	{ 0 },
};

int bench_add_target(struct bench *bench, struct target *target, struct error *err)
{
	bench->targets = xreallocarray(bench->targets, bench->target_count + 1, sizeof(struct target *));
	bench->targets[bench->target_count++] = target;
	for (size_t i = 0; i + 1 < bench->target_count; i++)
		if (text_equal(bench->targets[i]->name, target->name))
			return error_fail(err, "two targets are called '%s': a target file can give one another name",
					  target->name);
	return 0;
}

int bench_choose_baseline(struct bench *bench, const char *name, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	for (bench->baseline = 0; bench->baseline < bench->target_count; bench->baseline++) {
		const struct target *target = bench->targets[bench->baseline];

		if (text_equal(target->name, name))
			return 0;
		strv_add(&names, target->name);
	}
	return text_unknown(err, "baseline target", name, (const char *const *)strv_array(&names));
}

static void digest_job(const json_t *object, char hex[SHA256_HEX_SIZE])
{
	json_auto_t *job = json_deep_copy(object);

	json_object_del(job, "name");
	json_object_del(job, "expect");

	AUTO_FREE char *text = json_dumps(job, JSON_COMPACT | JSON_SORT_KEYS);
	sha256_hex(text, strlen(text), hex);
}

int bench_add_workload(struct bench *bench, const json_t *object, struct error *err)
{
	const char *name = json_get_text(object, "name", "");

	for (size_t i = 0; i < bench->workload_count; i++)
		if (text_equal(bench->workloads[i].name, name))
			return error_fail(err, "two workloads are called '%s'", name);
	bench->workloads = xreallocarray(bench->workloads, bench->workload_count + 1, sizeof *bench->workloads);

	struct workload *workload = &bench->workloads[bench->workload_count++];
	*workload = (struct workload){ xstrdup(name),
				       { .limits = bench->limits },
				       json_incref(json_object_get(object, "expect")) };
	digest_job(object, workload->sha256);
	return job_from_json(&workload->job, object, err) < 0 ? error_wrap(err, "workload '%s'", name) : 0;
}

static int read_workloads(const char *path, json_t **workloads, struct error *err)
{
	json_auto_t *file = NULL;

	if (document_read_file(path, file_fields, &file, err) < 0)
		return error_result(err);
	if (json_get_int(file, "version", BENCH_VERSION) != BENCH_VERSION)
		return error_fail(err, "%s: this release reads only version %d", path, BENCH_VERSION);
	if (json_array_size(json_object_get(file, "workloads")) == 0)
		return error_fail(err, "%s has no workloads", path);
	*workloads = json_incref(json_object_get(file, "workloads"));
	return 0;
}

int bench_add_file(struct bench *bench, const char *path, struct error *err)
{
	json_auto_t *workloads = NULL;

	if (read_workloads(path, &workloads, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(workloads); i++)
		if (bench_add_workload(bench, json_array_get(workloads, i), err) < 0)
			return error_wrap(err, "%s", path);
	return 0;
}

int bench_add_bundled(struct bench *bench, const char *name, const struct language *language, struct error *err)
{
	AUTO_FREE char *path = paths_bundled(BUNDLE_PAYLOADS, "workloads.yaml");
	AUTO_STRV struct strv names = { 0 };
	json_auto_t *workloads = NULL;

	if (read_workloads(path, &workloads, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(workloads); i++) {
		const json_t *object = json_array_get(workloads, i);
		const char *its_name = json_get_text(object, "name", "");

		if (!text_equal(json_get_text(object, "language", ""), language->name))
			continue;
		strv_add(&names, its_name);
		if ((!name || text_equal(name, its_name)) && bench_add_workload(bench, object, err) < 0)
			return error_result(err);
	}
	if (name && !strv_contains(&names, name))
		return text_unknown(err, "workload", name, (const char *const *)strv_array(&names));
	return 0;
}

void bench_free(struct bench *bench)
{
	for (size_t i = 0; i < bench->target_count; i++)
		target_close(&bench->targets[i]);
	for (size_t i = 0; i < bench->workload_count; i++) {
		free(bench->workloads[i].name);
		job_free(&bench->workloads[i].job);
		json_decref(bench->workloads[i].expect);
	}
	free(bench->targets);
	free(bench->workloads);
}
