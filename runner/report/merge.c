#include "report/merge.h"

#include "base/text.h"
#include "report/page/shown.h"
#include "report/record.h"
#include "report/report.h"

#define MOST_NAMED 10

struct part {
	json_t *results;
	const char *path;
	json_int_t index, count; /* a whole run is 1 of 1 */
};

static bool same(const json_t *a, const json_t *b)
{
	return (!a && !b) || json_equal(a, b);
}

static bool same_target(const json_t *a, const json_t *b)
{
	static const char *const keys[] = { "name",   "kind",	 "placement", "command",
					    "limits", "without", "setup",     "image_ids" };
	const char *version_a = json_inner_text(a, "target", "version", NULL);
	const char *version_b = json_inner_text(b, "target", "version", NULL);

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!same(json_inner(a, "target", keys[i]), json_inner(b, "target", keys[i])))
			return false;
	/* A target that did not start has no version. */
	return !version_a || !version_b || text_equal(version_a, version_b);
}

/* Each machine may keep the suites in another place, so they are known by their contents. */
static bool same_suites(const json_t *a, const json_t *b)
{
	const json_t *ours = json_object_get(a, "suites"), *theirs = json_object_get(b, "suites");

	for (size_t i = 0; i < json_array_size(ours); i++)
		if (!same(json_object_get(json_array_get(ours, i), "sha256"),
			  json_object_get(json_array_get(theirs, i), "sha256")))
			return false;
	return json_array_size(ours) == json_array_size(theirs);
}

static const char *difference(const struct part *a, const struct part *b)
{
	static const struct {
		const char *outer, *inner, *what;
	} fields[] = {
		{ "product", "version", "the version of sandproof" },
		{ "selection", "count", "the selection of cases" },
		{ "selection", "digest", "the selection of cases" },
		{ "settings", "strict", "--strict" },
		{ "settings", "repeat", "--repeat" },
		{ "settings", "fail_on", "--fail-on" },
		{ "settings", "baseline", "the baseline" },
	};

	if (a->count != b->count)
		return "the number of shards";
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (!same(json_inner(a->results, fields[i].outer, fields[i].inner),
			  json_inner(b->results, fields[i].outer, fields[i].inner)))
			return fields[i].what;
	if (!same(json_object_get(a->results, "promises"), json_object_get(b->results, "promises")))
		return "the promises";
	return same_suites(a->results, b->results) ? NULL : "the contents of the suites";
}

static int by_index(const void *a, const void *b)
{
	const struct part *first = a, *second = b;

	return first->index == second->index  ? strcmp(first->path, second->path)
	       : first->index < second->index ? -1
					      : 1;
}

static int report_missing(const struct part *parts, size_t count, struct error *err)
{
	AUTO_BUF struct buf numbers = { 0 };
	size_t at = 0, named = 0;

	for (json_int_t index = 1; index <= parts->count && named < MOST_NAMED; index++) {
		if (at < count && parts[at].index == index)
			at++;
		else
			buf_printf(&numbers, "%s%lld/%lld", named++ ? ", " : "", index, parts->count);
	}
	return error_fail(err, "missing shard%s %s%s of the run on %s that %s belongs to", plural(named),
			  buf_text(&numbers), (json_int_t)(count + named) < parts->count ? " and more" : "",
			  json_inner_text(parts->results, "target", "name", "?"), parts->path);
}

static int check_parts(const struct part *parts, size_t count, struct error *err)
{
	for (const struct part *part = parts; part < parts + count; part++) {
		const char *differs = difference(parts, part);

		if (part->index < 1 || part->index > part->count)
			return error_fail(err, "%s claims to be shard %lld/%lld", part->path, part->index, part->count);
		if (part > parts && parts->count == 1 && part->count == 1)
			return error_fail(err, "%s and %s are each a whole run on the same target; --diff compares two",
					  parts->path, part->path);
		if (differs)
			return error_fail(err, "mismatched shards: %s and %s differ in %s", parts->path, part->path,
					  differs);
		if (part > parts && part->index == part[-1].index)
			return error_fail(err, "repeated shard %lld/%lld: in %s and in %s", part->index, part->count,
					  part[-1].path, part->path);
	}
	return (json_int_t)count == parts->count ? 0 : report_missing(parts, count, err);
}

static int by_position(const void *a, const void *b)
{
	json_int_t first = json_get_int(*(json_t *const *)a, "position", 0);
	json_int_t second = json_get_int(*(json_t *const *)b, "position", 0);

	return (first > second) - (first < second);
}

static int join_cases(json_t *merged, const struct part *parts, size_t count, struct error *err)
{
	json_auto_t *by_name = json_object();
	const char *key;
	json_t *record;

	for (const struct part *part = parts; part < parts + count; part++) {
		FOR_EACH_CASE (record, part->results) {
			AUTO_FREE char *name = suite_case_name(record);

			if (json_object_get(by_name, name))
				return error_fail(err, "mismatched shards: %s is in %s and in another", name,
						  part->path);
			json_object_set(by_name, name, record);
		}
	}

	AUTO_FREE json_t **records = xcalloc(json_object_size(by_name) + 1, sizeof(json_t *));
	json_t *cases = json_array();
	size_t total = 0;
	json_object_foreach (by_name, key, record)
		records[total++] = record;
	qsort(records, total, sizeof(json_t *), by_position);
	for (size_t i = 0; i < total; i++)
		json_array_append(cases, records[i]);
	json_object_set_new(merged, "cases", cases);
	return 0;
}

static void join_problems(json_t *merged, const json_t *results)
{
	json_t *problems = json_object_get(merged, "problems"), *problem;

	FOR_EACH_ITEM (problem, json_object_get(results, "problems"))
		if (!json_has_text(problems, json_string_value(problem)))
			json_array_append(problems, problem);
}

/* A label on which the shards disagree stays only with each shard. */
static void join_labels(json_t *merged, const json_t *results)
{
	json_t *labels = json_object_get(merged, "labels"), *value;
	const char *key;
	void *next;

	json_object_foreach_safe (labels, next, key, value)
		if (!json_equal(value, json_inner(results, "labels", key)))
			json_object_del(labels, key);
}

static void join_part(json_t *merged, const struct part *part)
{
	const json_t *results = part->results;

	if (!json_get_bool(results, "complete", false))
		json_object_set_new(merged, "complete", json_false());
	if (strcmp(json_get_text(results, "started", "~"), json_get_text(merged, "started", "")) < 0)
		json_object_set(merged, "started", json_object_get(results, "started"));
	if (json_get_number(results, "duration_ms", 0) > json_get_number(merged, "duration_ms", 0))
		json_object_set(merged, "duration_ms", json_object_get(results, "duration_ms"));
	json_object_update_missing(json_object_get(merged, "target"), json_object_get(results, "target"));
	join_problems(merged, results);
	join_labels(merged, results);
	json_array_append_new(json_object_get(merged, "shards"),
			      json_pack("{s:I, s:O?, s:O?, s:O?, s:O?}", "index", part->index, "started",
					json_object_get(results, "started"), "duration_ms",
					json_object_get(results, "duration_ms"), "labels",
					json_object_get(results, "labels"), "host", json_object_get(results, "host")));
}

static int join_parts(struct part *parts, size_t count, json_t *runs, struct error *err)
{
	qsort(parts, count, sizeof *parts, by_index);
	if (check_parts(parts, count, err) < 0)
		return error_result(err);
	if (!json_is_object(json_inner(parts->results, "selection", "shard")))
		return json_array_append(runs, parts->results);

	json_auto_t *merged = json_deep_copy(parts->results);
	json_t *selection = json_object_get(merged, "selection");
	json_object_set_new(selection, "shard", json_null());
	json_object_set(selection, "planned", json_object_get(selection, "count"));
	json_object_set_new(merged, "problems", json_array());
	json_object_set_new(merged, "shards", json_array());
	for (size_t i = 0; i < count; i++)
		join_part(merged, &parts[i]);
	if (join_cases(merged, parts, count, err) < 0)
		return error_result(err);
	report_summarise(merged);
	return json_array_append(runs, merged);
}

int merge_results(const json_t *inputs, const struct strv *paths, json_t **runs, struct error *err)
{
	AUTO_FREE struct part *parts = xcalloc(paths->count, sizeof *parts);
	AUTO_FREE bool *taken = xcalloc(paths->count, sizeof *taken);
	json_auto_t *joined = json_array();

	for (size_t first = 0; first < paths->count; first++) {
		size_t count = 0;

		if (taken[first])
			continue;
		for (size_t i = first; i < paths->count; i++) {
			json_t *results = json_array_get(inputs, i), *shard = json_inner(results, "selection", "shard");

			if (taken[i] || !same_target(json_array_get(inputs, first), results))
				continue;
			taken[i] = true;
			parts[count++] = (struct part){ results, paths->items[i], json_get_int(shard, "index", 1),
							json_get_int(shard, "count", 1) };
		}
		if (join_parts(parts, count, joined, err) < 0)
			return count < paths->count ? error_wrap(err, "the files are of different targets")
						    : error_result(err);
	}
	*runs = TAKE(joined);
	return 0;
}
