/* What `doctor` prints, as an action, so that a suite can state what its host must have. */
#include "base/json.h"
#include "engine/actions/action.h"
#include "engine/survey.h"

static const struct field no_fields[] = { { 0 } };

static const struct field result_fields[] = {
	{ "ready", FIELD_BOOL, "whether our sandbox starts here" },
	{ "error", FIELD_TEXT, "why it does not" },
	{ "enforcement", FIELD_DICT, "the mechanism behind each limit", .item = &field_text },
	FIELDS_FROM(host_fields),
	{ 0 },
};

static int perform(const struct action_context *context, const struct test_case *test, json_t *record,
		   struct error *err)
{
	json_object_set_new(record, "result", survey_own_sandbox(context->host));
	return 0;
}

const struct action action_doctor = {
	.schema = { "doctor", no_fields, result_fields },
	.component = "sandbox",
	.perform = perform,
};
