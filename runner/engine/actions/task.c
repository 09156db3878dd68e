/* Runs `sandproof task` against a scripted model. */
#include "agent/pipeline.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/actions/action.h"
#include "engine/actions/subcommand.h"
#include "validator/validator.h"

struct task_input {
	const char *prompt;
	const json_t *replies, *refine, *yes, *answers;
};

/* Each is the flag of that name. */
static const struct field flag_fields[] = {
	{ "lang", FIELD_LANGUAGE, "the language to ask for", .alias = "language" },
	{ "context", FIELD_TEXT, "more for the model to know" },
	{ "tests", FIELD_BOOL, "have tests written too, and run them" },
	{ "retries", FIELD_INT, "times that a failure goes back to the model" },
	{ "request_retries", FIELD_INT, "times that a request is repeated after a passing fault" },
	{ "max_tokens", FIELD_INT, "the longest reply" },
	{ "dry_run", FIELD_BOOL, "stop once the code is validated" },
	{ "collect", FIELD_LIST, "patterns of files to return", .item = &field_text },
	{ "limits", FIELD_MAP, "what the program may use", .fields = limit_fields },
	{ "policy", FIELD_MAP, "the validator's policy", .fields = policy_fields },
	{ 0 },
};

static const struct field input_fields[] = {
	{ "prompt", FIELD_TEXT, "what the program should do", .required = true, INTO(task_input, prompt) },
	{ "replies", FIELD_LIST, "what the scripted model answers, in order", .required = true,
	  .item = &scripted_reply_field, INTO(task_input, replies) },
	{ "refine", FIELD_TEXT, "an earlier program, on which the prompt is feedback", INTO(task_input, refine) },
	{ "yes", FIELD_BOOL, "run without asking; the default, unless there are answers", INTO(task_input, yes) },
	{ "answers", FIELD_LIST, "what is typed at a terminal when it asks for approval, in order; after those, no",
	  .item = &field_text, INTO(task_input, answers) },
	FIELDS_FROM(flag_fields),
	{ 0 },
};

static const struct field result_fields[] = {
	FIELDS_FROM(task_result_fields),
	{ "scripted", FIELD_BOOL, "always true: no real model was asked" },
	{ "requests", FIELD_LIST, "those that the scripted model got", .item = &scripted_request_field },
	{ "shown", FIELD_TEXT, "what the command showed its user, such as the code for approval" },
	{ "command_exit_code", FIELD_INT },
	FIELDS_FROM(action_cost_fields),
	{ 0 },
};

static int add_flags(struct subcommand *subcommand, const json_t *normal, const struct task_input *input,
		     struct error *err)
{
	const json_t *earlier = input->refine;
	json_auto_t *flags =
		json_pack("{sb sb}", "json", true, "yes", input->yes ? json_is_true(input->yes) : !input->answers);

	for (const struct field *field = flag_fields; field->name; field++)
		json_object_set(flags, field->name, json_object_get(normal, field->name));
	if (subcommand_add_flags(subcommand, flags, err) < 0 ||
	    (earlier && subcommand_add_file(subcommand, "refine", json_string_value(earlier),
					    json_string_length(earlier), err) < 0))
		return error_result(err);
	strv_add(&subcommand->argv, "--");
	strv_add(&subcommand->argv, input->prompt);
	return 0;
}

static int perform(const struct action_context *context, const struct test_case *test, json_t *record,
		   struct error *err)
{
	struct task_input input = { .prompt = "" };
	AUTO_SCRIPTED_MODEL struct scripted_model *model = NULL;
	AUTO_SUBCOMMAND struct subcommand subcommand = SUBCOMMAND_INIT(context->cancel_fd);
	AUTO_BUF struct buf shown = { 0 };
	json_auto_t *result = NULL;

	members_read(input_fields, test->input, &input);
	if (add_flags(&subcommand, test->input, &input, err) < 0 ||
	    scripted_model_start(input.replies, &model, err) < 0 ||
	    subcommand_start(&subcommand, "task", model, input.answers, err) < 0)
		return error_result(err);
	/* Typed ahead: there can be no more questions than replies. */
	for (size_t i = 0; input.answers && i < json_array_size(input.replies); i++) {
		const char *answer = json_string_value(json_array_get(input.answers, i)) ?: "no";

		if (subcommand_send_text(&subcommand, answer, strlen(answer), err) < 0)
			return error_result(err);
	}
	if (subcommand_receive(&subcommand, &result, err) < 0)
		return error_result(err);
	if (!result)
		return subcommand_blame(&subcommand, "'sandproof task' gave no result", err);
	json_object_set_new(result, "command_exit_code", json_integer(subcommand_finish(&subcommand, &shown)));
	json_object_set_new(result, "shown", json_from_bytes(buf_text(&shown), shown.length));
	json_object_set_new(result, "requests", scripted_model_finish(model));
	json_object_set_new(result, "scripted", json_true());
	json_object_set(record, "result", result);
	return 0;
}

const struct action action_task = {
	.schema = { "task", input_fields, result_fields },
	.component = "pipeline",
	.perform = perform,
};
