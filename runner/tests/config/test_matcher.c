#include <criterion/criterion.h>

#include "base/json.h"
#include "config/document.h"
#include "config/matcher.h"

#define ROUNDS 3000

static const struct field finding_fields[] = { { "rule", FIELD_TEXT }, { "line", FIELD_INT }, { 0 } };
static const struct field finding = { "", FIELD_MAP, .fields = finding_fields };
static const struct field result_fields[] = {
	{ "text", FIELD_TEXT },
	{ "absent", FIELD_TEXT },
	{ "code", FIELD_INT },
	{ "safe", FIELD_BOOL },
	{ "run_ms", FIELD_NUMBER },
	{ "unmeasured", FIELD_NUMBER },
	{ "peak", FIELD_SIZE },
	{ "findings", FIELD_LIST, .item = &finding },
	{ "none", FIELD_LIST, .item = &finding },
	{ "words", FIELD_LIST, .item = &field_text },
	{ "open", FIELD_ANY },
	{ 0 },
};

static const char result_text[] =
	"{\"text\": \"caf\\u00e9\\u0000 42\\n\", \"code\": 3, \"safe\": false, \"run_ms\": 499.5, \"unmeasured\": null,"
	" \"peak\": 1048576, \"findings\": [{\"rule\": \"a\", \"line\": 1}, {\"rule\": \"b\", \"line\": 2}], \"none\": [],"
	" \"words\": [\"no\", \"1.10\"], \"open\": {\"n\": 42, \"s\": \"010\", \"wait_ms\": {\"median\": 900}}}";

TestSuite(matcher, .timeout = 120);

static json_t *read_matcher(const char *text, struct error *err)
{
	const struct reader reader = { .file = "m", .err = err };
	AUTO_NODES struct node_pool pool = { 0 };
	const struct node *node = document_parse(&reader, &pool, text, strlen(text));

	return node ? reader_matcher(&reader, node, result_fields) : NULL;
}

static void check_all(const char *const *texts, bool plain, bool negated)
{
	json_auto_t *result = json_loads(result_text, JSON_ALLOW_NUL, NULL);
	struct error err;

	for (; *texts; texts++) {
		json_auto_t *matcher = read_matcher(*texts, &err), *mismatches = json_array();

		cr_assert(matcher, "%s: %s", *texts, err.message);
		json_auto_t *negation = json_pack("{sO}", "not", matcher);
		cr_expect_eq(matcher_matches(matcher, result, mismatches), plain, "%s", *texts);
		cr_expect_eq(json_array_size(mismatches) == 0, plain, "%s", *texts);
		cr_expect_eq(matcher_matches(negation, result, NULL), negated, "not %s", *texts);
	}
}

Test(matcher, what_holds)
{
	check_all((const char *const[]){ "{code: 3, safe: no}",
					 "text: {contains: [42, caf]}",
					 "text: {length: 9}",
					 "text: {matches: '\\d{2}$'}",
					 "run_ms: {lt: 500ms, gt: 0.4s, ge: 499.5, le: 499.5}",
					 "peak: 1M",
					 "peak: {lt: 1025K}",
					 "unmeasured: null",
					 "code: {any: [1, 3]}",
					 "findings: {any: {rule: b, line: 2}}",
					 "findings: {all: {line: {gt: 0}}}",
					 "findings: {contains: {rule: a}, length: {ge: 2}}",
					 "findings: {0: {rule: a}, -1: {rule: b}}",
					 "words: [no, 1.10]",
					 "words: {contains: 1.10}",
					 "none: []",
					 "none: {not: {any: {rule: a}}}",
					 "open: {n: 42, s: 010, contains: n}",
					 "open: {wait_ms: {median: {lt: 1s, gt: 1ms}}}",
					 "absent: {exists: false}",
					 NULL },
		  true, false);
}

Test(matcher, what_does_not)
{
	check_all((const char *const[]){ "code: 4", "{code: 3, safe: true}", "text: caf\u00e9",
					 "text: {contains: [42, x]}", "text: {matches: '^42'}", "run_ms: {lt: 499.5}",
					 "run_ms: {gt: 499.5}", "peak: {gt: 1M}", "unmeasured: 0",
					 "findings: {any: {rule: a, line: 2}}", "findings: {all: {rule: a}}",
					 "none: {any: {rule: a}}", "words: [no]", "words: {contains: 1.1}",
					 "code: {all: [3, 4]}", "unmeasured: {exists: true}", NULL },
		  false, true);
}

Test(matcher, what_cannot_be_decided_fails_and_so_does_its_negation)
{
	check_all((const char *const[]){ "absent: x", "absent: null", "absent: {not: x}",
					 "absent: {not: {contains: x}}", "absent: {length: 0}", "unmeasured: {lt: 5}",
					 "unmeasured: {ge: 5}", "none: {all: {rule: a}}", "findings: {2: {rule: a}}",
					 "findings: {-3: {rule: a}}", "open: {n: '42'}", "open: {typo: {all: {a: 1}}}",
					 "open: {n: {contains: 4}}", "open: {n: {deeper: {exists: false}}}", NULL },
		  false, false);
}

Test(matcher, what_could_never_fail_or_never_apply_is_refused)
{
	static const char *const refused[] = {
		"{}",
		"text: {}",
		"text:",
		"not: {}",
		"text: {contains: ''}",
		"text: {contains: []}",
		"text: {all: []}",
		"text: {matches: ''}",
		"text: {matches: '.*'}",
		"text: {matches: '^x*'}",
		"text: {matches: 'a|'}",
		"text: {matches: '('}",
		"text: {length: {ge: 0}}",
		"text: {not: {contains: [a, b]}}",
		"text: {lt: 3}",
		"code: {contains: 3}",
		"code: {lt: 3s}",
		"code: three",
		"code: [1, 2]",
		"run_ms: {lt: 5M0}",
		"peak: {lt: 5s}",
		"findings: {rule: a}",
		"findings: {any: {rul: a}}",
		"text: {any: x}",
		"{code: 1, CODE: 2}",
	};
	struct error err;

	for (size_t i = 0; i < COUNT_OF(refused); i++) {
		json_auto_t *matcher = read_matcher(refused[i], &err);

		cr_expect_null(matcher, "%s", refused[i]);
	}
}

Test(matcher, a_mismatch_names_its_path)
{
	struct error err;
	json_auto_t *matcher = read_matcher("{code: 3, findings: [{rule: a}, {line: {gt: 5}}]}", &err);
	json_auto_t *result = json_loads(result_text, JSON_ALLOW_NUL, NULL), *mismatches = json_array();
	AUTO_BUF struct buf text = { 0 };

	cr_assert_not(matcher_matches(matcher, result, mismatches));
	json_append(&text, mismatches, false);
	cr_assert_str_eq(text.data, "[{\"path\":\"findings[1].line\",\"expected\":{\"gt\":5},\"actual\":2}]");
}

static json_t *random_value(unsigned *seed, const char *const *keys, size_t key_count, int depth)
{
	int kind = rand_r(seed) % (depth ? 8 : 4);
	json_t *value = kind == 4 ? json_array() : json_object();

	for (int count = kind < 4 ? 0 : rand_r(seed) % 3; count > 0; count--) {
		json_t *part = random_value(seed, keys, key_count, depth - 1);

		if (kind == 4)
			json_array_append_new(value, part);
		else
			json_object_set_new(value, keys[(size_t)rand_r(seed) % key_count], part);
	}
	if (kind >= 4)
		return value;
	json_decref(value);
	if (kind < 2)
		return kind ? json_integer(rand_r(seed) % 3) : json_null();
	return json_string(keys[rand_r(seed) % 2]);
}

Test(matcher, laws_hold_for_random_matchers)
{
	static const char *const keys[] = {
		"a", "b", "not", "any", "all", "contains", "length", "lt", "ge", "matches"
	};
	unsigned seed = 1, held = 0;

	for (int round = 0; round < ROUNDS; round++) {
		json_auto_t *matcher = random_value(&seed, keys, COUNT_OF(keys), 3),
			    *value = random_value(&seed, keys, 2, 2);
		json_auto_t *once = json_pack("{sO}", "not", matcher), *twice = json_pack("{sO}", "not", once);
		json_auto_t *mismatches = json_array();
		bool holds = matcher_matches(matcher, value, mismatches);

		held += holds;
		if (holds != (json_array_size(mismatches) == 0) || holds != matcher_matches(twice, value, NULL) ||
		    (holds && matcher_matches(once, value, NULL)) || matcher_matches(matcher, NULL, NULL) ||
		    matcher_matches(once, NULL, NULL))
			cr_assert_fail("round %d", round);
	}
	cr_assert_gt(held, ROUNDS / 100);
}
