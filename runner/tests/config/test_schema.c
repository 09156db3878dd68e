#include <criterion/criterion.h>

#include "base/json.h"
#include "base/text.h"
#include "config/document.h"
#include "config/limits.h"
#include "config/yaml.h"

static const struct field inner_fields[] = { { "name", FIELD_TEXT, .required = true, .alias = "title" }, { 0 } };
static const struct field fields[] = {
	FIELDS_FROM(inner_fields),
	{ "on", FIELD_BOOL },
	{ "language", FIELD_LANGUAGE, .choices = (const char *const[]){ "c", NULL } },
	{ "limits", FIELD_MAP, .fields = limit_fields },
	{ "words", FIELD_LIST, .item = &field_text },
	{ "any", FIELD_ANY },
	{ "when", FIELD_MATCHER, .fields = limit_fields },
	{ 0 },
};

TestSuite(schema, .timeout = 120);

static json_t *from_yaml(const char *text, struct error *err)
{
	const struct reader reader = { .file = "f", .err = err };
	AUTO_NODES struct node_pool pool = { 0 };
	const struct node *node = document_parse(&reader, &pool, text, strlen(text));

	return node ? reader_map(&reader, node, fields) : NULL;
}

Test(schema, the_normal_form_keeps_spellings_and_reads_back_unchanged)
{
	struct error err;
	json_auto_t *normal = from_yaml("{Title: 1.10, on: YES, language: JS, words: no, when: {memory: {lt: 1K}},"
					" limits: {timeout: 250ms, memory: 1.5 KiB, cpu: 0.5, pids: '7', disk: ~},"
					" any: [no, 010, 1.10, 1.5, -3, true, ~, '4', !!str 5]}",
					&err);
	json_auto_t *again = NULL;
	AUTO_BUF struct buf text = { 0 };

	cr_assert(normal, "%s", err.message);
	json_append(&text, normal, false);
	cr_assert_str_eq(text.data, "{\"name\":\"1.10\",\"on\":true,\"language\":\"javascript\",\"words\":[\"no\"],"
				    "\"when\":{\"memory\":{\"lt\":1024}},"
				    "\"limits\":{\"timeout\":0.25,\"memory\":1536,\"cpus\":0.5,\"pids\":7},"
				    "\"any\":[\"no\",\"010\",\"1.10\",1.5,-3,true,null,\"4\",\"5\"]}");
	cr_assert_eq(schema_read_json(normal, fields, &again, &err), 0);
	cr_assert(json_equal(normal, again));
}

Test(schema, a_mistake_in_json_names_the_field)
{
	static const char *const rows[][2] = {
		{ "[]", "expected a map of keys and values, not a list" },
		{ "{\"name\": null}", "the key 'name' is missing" },
		{ "{\"name\": 1.10}", "name: expected text in quotes, not '1.1'" },
		{ "{\"name\": \"a\", \"title\": \"b\"}", "duplicate key 'name'" },
		{ "{\"limits\": {\"memory\": -1}}", "limits.memory: expected a size such as 64M, not '-1'" },
		{ "{\"limits\": {\"pids\": 1.5}}", "limits.pids: expected a whole number, not '1.5'" },
		{ "{\"limits\": {\"pids\": 1e300}}", "limits.pids: expected a whole number, not '1e300'" },
		{ "{\"limits\": {\"memroy\": 1}}", "limits: unknown key 'memroy'; did you mean 'memory'?" },
		{ "{\"words\": [\"a\", {}]}", "words[1]: expected text in quotes, not a map" },
		{ "{\"language\": \"c\\u0000x\"}", "language: expected one word, not 'c'" },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		json_auto_t *input = json_loads(rows[i][0], JSON_ALLOW_NUL, NULL), *normal = NULL;
		struct error err;

		cr_assert_lt(schema_read_json(input, fields, &normal, &err), 0, "%s", rows[i][0]);
		cr_expect_str_eq(err.message, rows[i][1]);
	}
}

Test(schema, any_quoted_text_reads_back)
{
	AUTO_BUF struct buf text = { 0 }, file = { 0 };
	struct error err;

	for (uint32_t c = 1; c < 0x10100; c++)
		if (c < 0xd800 || c > 0xdfff)
			utf8_encode(&text, c);
	buf_puts(&file, "name: ");
	yaml_append_quoted(&file, text.data);

	json_auto_t *normal = from_yaml(file.data, &err);
	cr_assert(normal, "%s", err.message);
	cr_assert(text_equal(json_get_text(normal, "name", NULL), text.data));
}
