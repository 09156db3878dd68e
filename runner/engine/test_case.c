#include "engine/test_case.h"

#include "base/json.h"
#include "base/text.h"

struct test_case test_case_read(const json_t *definition)
{
	const json_t *input = json_object_get(definition, "input"), *expect = json_object_get(definition, "expect");
	const struct action *action = action_named(json_get_text(definition, "action", NULL));
	const char *category = json_get_text(definition, "category", NULL);

	return (struct test_case){
		.definition = definition,
		.action = action,
		.category = category,
		.input = input,
		.expect = json_is_object(expect) ? expect : NULL,
		.tags = json_object_get(definition, "tags"),
		.requires = json_object_get(definition, "requires"),
		.targets = json_object_get(definition, "targets"),
		.timeout =
			json_get_number(json_object_get(input, "limits"), "timeout", limits_default.of[LIMIT_TIMEOUT]),
		.alone = json_get_bool(definition, "alone", false) || text_equal(category, "performance"),
		.is_probe = action == &action_probe,
		.uses_target = action && action->any_target,
	};
}
