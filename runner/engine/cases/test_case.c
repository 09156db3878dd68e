#include "engine/cases/test_case.h"

#include "base/json.h"
#include "base/text.h"
#include "engine/actions/action.h"

static const struct field case_fields[] = {
	{ "suite", FIELD_TEXT, INTO(test_case, suite) },
	{ "id", FIELD_TEXT, INTO(test_case, id) },
	{ "category", FIELD_TEXT, INTO(test_case, category) },
	{ "file", FIELD_TEXT, INTO(test_case, file) },
	{ "property", FIELD_TEXT, INTO(test_case, property) },
	{ "title", FIELD_TEXT, INTO(test_case, title) },
	{ "severity", FIELD_TEXT, INTO(test_case, severity) },
	{ "remedy", FIELD_TEXT, INTO(test_case, remedy) },
	{ "impact", FIELD_TEXT, INTO(test_case, impact) },
	{ "cause", FIELD_TEXT, INTO(test_case, cause) },
	{ "made_from", FIELD_TEXT, INTO(test_case, made_from) },
	{ "matching", FIELD_LIST, INTO(test_case, matching) },
	{ "input", FIELD_MAP, INTO(test_case, input) },
	{ "expect", FIELD_MATCHER, INTO(test_case, expect) },
	{ "tags", FIELD_LIST, INTO(test_case, tags) },
	{ "requires", FIELD_LIST, INTO(test_case, requires) },
	{ "targets", FIELD_LIST, INTO(test_case, targets) },
	{ "alone", FIELD_BOOL, INTO(test_case, alone) },
	{ 0 },
};

struct test_case test_case_read(const json_t *definition)
{
	struct test_case test = { .action = action_named(json_get_text(definition, "action", NULL)) };

	members_read(case_fields, definition, &test);
	if (!json_is_object(test.expect))
		test.expect = NULL;
	test.language = language_named(json_get_text(test.input, "language", ""));
	test.timeout =
		json_get_number(json_object_get(test.input, "limits"), "timeout", limits_default.of[LIMIT_TIMEOUT]);
	test.alone = test.alone || text_equal(test.category, "performance");
	test.is_probe = test.action == &action_probe;
	test.has_decoy = json_object_get(test.input, "canary");
	test.needs_workspace = json_has_text(test.requires, "workspace");
	test.uses_target = test.action && test.action->any_target;
	return test;
}
