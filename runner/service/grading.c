#include "service/grading.h"

#include <math.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "config/matcher.h"
#include "service/executor.h"

#define MOST_TESTS 10000
#define MOST_OUTPUT (64 * MIB) /* of all tests together; past it each stream keeps only SHORT_TEXT */
#define SHORT_TEXT KIB
#define LENIENT "ignore_trailing_whitespace"
#define LENIENT_HELP "compare output without the white space that ends each line, and the whole"

static const char *const streams[] = { "stdout", "stderr" };

static const struct field test_fields[] = {
	{ "stdin", FIELD_TEXT, "its standard input, instead of the job's" },
	{ "args", FIELD_LIST, "arguments to follow the job's", .item = &field_text },
	{ "expect", FIELD_MATCHER, "what its result must be", .fields = exec_result_fields },
	{ LENIENT, FIELD_BOOL, LENIENT_HELP },
	{ 0 },
};

const struct field grading_fields[] = {
	{ "tests", FIELD_LIST, "runs of the program, which is built once; each gets a fresh sandbox",
	  .item = &(const struct field){ "", FIELD_MAP, .fields = test_fields } },
	{ LENIENT, FIELD_BOOL, "for every test: " LENIENT_HELP },
	{ 0 },
};

static const struct field test_result_fields[] = {
	FIELDS_FROM(exec_result_fields),
	{ "passed", FIELD_BOOL, "whether it is as expected" },
	{ "mismatches", FIELD_LIST, "where it is not: path, expected and actual" },
	{ "warm", FIELD_BOOL, "whether a sandbox of the pool served it" },
	{ "forked", FIELD_BOOL, "whether its interpreter was a copy of a running one" },
	FIELDS_FROM(collect_result_fields),
	{ 0 },
};

const struct field grading_result_fields[] = {
	{ "tests", FIELD_LIST, "a result for each of the job's tests",
	  .item = &(const struct field){ "", FIELD_MAP, .fields = test_result_fields } },
	{ 0 },
};

static size_t without_trailing(const char *text, size_t length, const char *spaces)
{
	while (length > 0 && text[length - 1] && strchr(spaces, text[length - 1]))
		length--;
	return length;
}

static json_t *trimmed(const json_t *string)
{
	const char *text = json_string_value(string);
	const char *end = text + without_trailing(text, json_string_length(string), " \t\r\n");
	AUTO_BUF struct buf kept = { 0 };

	for (const char *newline; (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1) {
		buf_append(&kept, text, without_trailing(text, (size_t)(newline - text), " \t\r"));
		buf_putc(&kept, '\n');
	}
	buf_append(&kept, text, (size_t)(end - text));
	return json_stringn_nocheck(buf_text(&kept), kept.length);
}

/* Trims each text that a stream is compared with as a whole. A pattern or a part stays as it was written. */
static void trim_expected(json_t *matcher, bool of_stream)
{
	static const char *const joiners[] = { "any", "all", "not", NULL };
	const char *key;
	json_t *part;

	if (of_stream && json_is_string(matcher)) {
		json_auto_t *shorter = trimmed(matcher);

		json_string_setn_nocheck(matcher, json_string_value(shorter), json_string_length(shorter));
	}
	for (size_t i = 0; i < json_array_size(matcher); i++)
		trim_expected(json_array_get(matcher, i), of_stream);
	json_object_foreach (matcher, key, part)
		if (text_in(key, joiners) || text_equal(key, streams[0]) || text_equal(key, streams[1]))
			trim_expected(part, of_stream || !text_in(key, joiners));
}

/* Whether it looks at this field of the result. A text that happens to spell the name does not count. */
static bool looks_at(const json_t *matcher, const char *field)
{
	bool found = json_object_get(matcher, field);
	const char *key;
	json_t *part;

	for (size_t i = 0; i < json_array_size(matcher); i++)
		found |= looks_at(json_array_get(matcher, i), field);
	json_object_foreach ((json_t *)matcher, key, part)
		found |= looks_at(part, field);
	return found;
}

/* The right output from a program that then crashes, hangs or floods is no pass, unless the test asks for that. */
static json_t *complete(const json_t *given)
{
	json_t *expect = given ? json_deep_copy(given) : json_object();

	if (!looks_at(expect, "status") && !looks_at(expect, "exit_code") && !looks_at(expect, "signal"))
		json_set_text(expect, "status", "ok");
	if (!looks_at(expect, "truncated"))
		json_object_set_new(expect, "truncated", json_false());
	return expect;
}

int tests_from_json(struct tests *tests, const json_t *job, struct error *err)
{
	const json_t *list = json_object_get(job, "tests");

	if (!list)
		return json_object_get(job, LENIENT) ? error_fail(err, LENIENT " goes with 'tests'") : 0;
	if (json_array_size(list) == 0 || json_array_size(list) > MOST_TESTS)
		return error_fail(err, "tests: give from 1 to %d", MOST_TESTS);
	tests->items = xcalloc(json_array_size(list), sizeof *tests->items);
	while (tests->count < json_array_size(list)) {
		const json_t *object = json_array_get(list, tests->count);
		struct test *test = &tests->items[tests->count++];

		test->has_input = json_object_get(object, "stdin");
		json_get_bytes(object, "stdin", &test->input);
		test->expect = complete(json_object_get(object, "expect"));
		test->ignores_trailing_space = json_get_bool(object, LENIENT, json_get_bool(job, LENIENT, false));
		if (test->ignores_trailing_space)
			trim_expected(test->expect, false);
		if (job_read_words(object, "args", &test->args, err) < 0)
			return error_wrap(err, "tests[%zu]", tests->count - 1);
	}
	return 0;
}

void tests_pack(const struct tests *tests, struct buf *out)
{
	for (const struct test *test = tests->items; test < tests->items + tests->count; test++) {
		buf_printf(out, "%d %d %zu:", test->has_input, test->ignores_trailing_space, test->input.length);
		buf_append(out, buf_text(&test->input), test->input.length);
		job_pack_list(&test->args, out);
		json_append(out, test->expect, false);
	}
}

void tests_free(struct tests *tests)
{
	for (struct test *test = tests->items; test < tests->items + tests->count; test++) {
		buf_free(&test->input);
		strv_free(&test->args);
		json_decref(test->expect);
	}
	free(tests->items);
	*tests = (struct tests){ 0 };
}

/* Returns whether it did. */
static bool shorten(json_t *object, const char *key)
{
	const json_t *text = json_object_get(object, key);

	return json_string_length(text) > SHORT_TEXT &&
	       json_object_set_new(object, key, json_from_bytes(json_string_value(text), SHORT_TEXT)) == 0;
}

static bool judge(const struct test *test, const json_t *result, json_t *mismatches)
{
	json_auto_t *seen = json_copy((json_t *)result);

	for (size_t i = 0; test->ignores_trailing_space && i < COUNT_OF(streams); i++)
		json_object_set_new(seen, streams[i], trimmed(json_object_get(result, streams[i])));
	return matcher_matches(test->expect, seen, mismatches);
}

/* A mismatch would otherwise repeat a whole stream, or even the whole result. */
static void shorten_mismatch(json_t *mismatch)
{
	if (json_is_object(json_object_get(mismatch, "actual")))
		json_object_set_new(mismatch, "actual", json_null());
	shorten(mismatch, "actual");
	shorten(mismatch, "expected");
}

static bool was_judged(const json_t *result)
{
	return !text_in(json_get_text(result, "status", ""),
			(const char *const[]){ "sandbox_error", "cancelled", NULL });
}

bool grading_add(struct grading *grading, const struct test *test, json_t *result)
{
	json_t *mismatches = json_array();
	bool passed = judge(test, result, mismatches) && was_judged(result);

	for (size_t i = 0; i < json_array_size(mismatches); i++)
		shorten_mismatch(json_array_get(mismatches, i));
	for (size_t i = 0; i < COUNT_OF(streams); i++) {
		AUTO_FREE char *exact = xasprintf("%s_base64", streams[i]);

		grading->kept_bytes += json_string_length(json_object_get(result, streams[i]));
		if (grading->kept_bytes > MOST_OUTPUT && shorten(result, streams[i])) {
			json_object_del(result, exact);
			json_object_set_new(result, "truncated", json_true());
		}
	}
	json_object_set_new(result, "passed", json_boolean(passed));
	json_object_set_new(result, "mismatches", mismatches);
	grading->passed += passed;
	grading->results = grading->results ?: json_array();
	json_array_append_new(grading->results, result);
	return was_judged(result);
}

/* A figure that no test measured stays negative. */
static void add_time(double *sum, const json_t *result, const char *key)
{
	double value = json_get_number(json_object_get(result, "time"), key, -1);

	*sum = value < 0 ? *sum : fmax(*sum, 0) + value;
}

/* The audit log has one line for the whole job. */
static json_t *all_connections(const json_t *results)
{
	json_t *all = NULL;

	for (size_t i = 0; i < json_array_size(results); i++) {
		json_t *own = json_object_get(json_array_get(results, i), "connections");

		if (json_is_array(own))
			json_array_extend(all = all ?: json_array(), own);
	}
	return all ?: json_null();
}

json_t *grading_finish(struct grading *grading)
{
	size_t count = json_array_size(grading->results);
	const json_t *last = json_array_get(grading->results, count - 1);
	struct exec_result sum = EXEC_RESULT_INIT;

	for (size_t i = 0; i < count; i++) {
		const json_t *each = json_array_get(grading->results, i);
		json_int_t peak = json_get_int(each, "peak_memory_bytes", -1);

		add_time(&sum.create_ms, each, "create_ms");
		add_time(&sum.run_ms, each, "run_ms");
		add_time(&sum.cleanup_ms, each, "cleanup_ms");
		add_time(&sum.cpu_ms, each, "cpu_ms");
		sum.forked |= json_get_bool(each, "forked", false);
		sum.peak_memory_bytes = peak > sum.peak_memory_bytes ? peak : sum.peak_memory_bytes;
	}
	sum.status = grading->passed == count ? EXEC_OK : EXEC_FAILED;

	json_t *result = exec_result_to_json(&sum);
	json_object_set_new(result, "warm", json_false());
	json_object_set_new(result, "forked", json_boolean(sum.forked));
	json_object_set_new(result, "connections", all_connections(grading->results));
	if (!was_judged(last)) {
		json_object_set(result, "status", json_object_get(last, "status"));
		json_object_set(result, "error", json_object_get(last, "error"));
	} else if (grading->passed < count) {
		json_object_set_new(result, "error",
				    json_from_format("%zu of %zu tests failed", count - grading->passed, count));
	}
	json_object_set_new(result, "tests", TAKE(grading->results));
	return result;
}
