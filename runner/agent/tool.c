#include "agent/tool.h"

#include "base/json.h"
#include "base/text.h"
#include "service/session_job.h"
#include "validator/validator.h"

#define MOST_FINDINGS 25

const char *const tool_names[] = { "execute", "validate", "close_session", NULL };

struct tool_call {
	const struct tool_options *options;
	struct executor *executor;
	json_t *id;
	const struct exec_io *io;
	json_t *images; /* content to go after the text */
};

static const struct field execute_input[] = {
	{ "code", FIELD_TEXT, "the whole program; give this or task" },
	{ "language", FIELD_LANGUAGE, "needed with code" },
	{ "task", FIELD_TEXT,
	  "what a program should do, in words, for the server's own model to write; give this or code" },
	{ "context", FIELD_TEXT, "with task: more for that model to know" },
	{ "tests", FIELD_BOOL, "with task: have tests written and run too" },
	{ "session", FIELD_TEXT, "with code: any name; calls that share it keep their variables, imports and files" },
	{ "stdin", FIELD_TEXT, "the program's standard input" },
	{ "args", FIELD_LIST, "its arguments", .item = &field_text },
	{ "env", FIELD_DICT, "its environment variables", .item = &field_text },
	{ "files", FIELD_DICT, "files for its working directory: contents by name", .item = &job_file_field },
	{ "collect", FIELD_LIST, "patterns of files that it writes, to be returned, such as out/*.csv",
	  .item = &field_text },
	{ "limits", FIELD_MAP, "limits lower than the server's; higher ones are not granted", .fields = limit_fields },
	{ "compile", FIELD_MAP, "the build, in a compiled language", .fields = job_compile_fields },
	{ "network", FIELD_BOOL, "false gives up the network or the hosts that the server grants" },
	{ 0 },
};

static const struct field task_summary_fields[] = {
	{ "status", FIELD_TEXT, "how the task as a whole ended" },
	{ "language", FIELD_TEXT },
	{ "description", FIELD_TEXT },
	{ "code", FIELD_TEXT, "the last program that was written" },
	{ "tests", FIELD_TEXT },
	{ "statistics", FIELD_MAP, .fields = task_statistics_fields },
	{ 0 },
};

static const struct field execute_output[] = {
	{ "status", FIELD_TEXT,
	  "ok, failed, timeout, out_of_memory, cpu_limit, compile_error, refused, invalid or sandbox_error" },
	{ "error", FIELD_TEXT, "why the program did not run, or the task failed" },
	FIELDS_FROM(execution_fields),
	FIELDS_FROM(session_result_fields),
	{ "notes", FIELD_LIST, "what was asked for and not granted", .item = &field_text },
	{ "task", FIELD_MAP, "in task mode", .fields = task_summary_fields },
	{ 0 },
};

static const struct field close_input[] = {
	{ "session", FIELD_TEXT, "its name", .required = true },
	{ 0 },
};

static const struct field close_output[] = {
	{ "session", FIELD_TEXT },
	{ "closed", FIELD_BOOL, "false if no such session was open" },
	{ 0 },
};

static const struct field validate_input[] = {
	{ "code", FIELD_TEXT, "the program", .required = true },
	{ "language", FIELD_LANGUAGE, "its language", .required = true },
	{ 0 },
};

static const struct field validate_output[] = {
	FIELDS_FROM(validator_result_fields),
	{ "findings_left_out", FIELD_INT, "how many more there are, of no higher risk" },
	{ 0 },
};

/* `offered` is NULL for the languages that the validator reads. */
static json_t *describe_input(const struct field *fields, const struct strv *offered)
{
	json_t *schema = schema_describe(fields), *names = json_array();

	for (const struct language *language = languages; language->name; language++)
		if (offered ? strv_contains(offered, language->name) : language_if_validated(language) != NULL)
			json_array_append_new(names, json_string(language->name));
	json_object_set_new(json_object_get(json_object_get(schema, "properties"), "language"), "enum", names);
	return schema;
}

static json_t *list_execute(const struct tool_options *options)
{
	const struct job *usual = options->execution.usual;
	int reaches_out = usual->network || usual->policy.allowed_hosts.count > 0;

	return json_pack("{ss ss so so so s{sb sb sb}}", "name", "execute", "title", "Run code in a sandbox",
			 "description", tool_describe_execute(options), "inputSchema",
			 describe_input(execute_input, options->languages), "outputSchema",
			 tool_output_schema(execute_output), "annotations", "readOnlyHint", false, "destructiveHint",
			 reaches_out || usual->shared.count > 0, "openWorldHint", reaches_out);
}

static json_t *list_validate(void)
{
	return json_pack("{ss ss ss so so s{sb sb}}", "name", "validate", "title", "Check code without running it",
			 "description",
			 "Checks a Python, JavaScript or Bash program for syntax errors, dangers and quality, without "
			 "running it.",
			 "inputSchema", describe_input(validate_input, NULL), "outputSchema",
			 tool_output_schema(validate_output), "annotations", "readOnlyHint", true, "openWorldHint",
			 false);
}

static json_t *list_close_session(void)
{
	return json_pack("{ss ss ss so so s{sb sb sb sb}}", "name", "close_session", "title", "End a session",
			 "description", "Ends a session of execute, and discards its variables, files and processes.",
			 "inputSchema", schema_describe(close_input), "outputSchema", tool_output_schema(close_output),
			 "annotations", "readOnlyHint", false, "destructiveHint", true, "idempotentHint", true,
			 "openWorldHint", false);
}

json_t *tool_list(const struct tool_options *options)
{
	return json_pack("{s[ooo]}", "tools", list_execute(options), list_validate(), list_close_session());
}

/* Keeps the findings of the highest risk, in their order within each level. */
static void shorten_findings(json_t *validation)
{
	static const char *const risks[] = { "high", "medium", "low" };
	const json_t *findings = json_object_get(validation, "findings");
	size_t count = json_array_size(findings);

	if (count <= MOST_FINDINGS)
		return;

	json_t *kept = json_array();
	for (size_t level = 0; level < COUNT_OF(risks); level++)
		for (size_t i = 0; i < count && json_array_size(kept) < MOST_FINDINGS; i++)
			if (text_equal(json_get_text(json_array_get(findings, i), "risk", NULL), risks[level]))
				json_array_append(kept, json_array_get(findings, i));
	json_object_set_new(validation, "findings_left_out", json_integer((json_int_t)(count - json_array_size(kept))));
	json_object_set_new(validation, "findings", kept);
}

/* A model pays for every byte, so it gets neither a second copy of output nor what only an auditor wants. */
static void shorten_result(json_t *result, size_t most)
{
	json_t *validation = json_object_get(result, "validation"), *task = json_object_get(result, "task");
	bool cut = tool_shorten(result, "stdout", most);

	cut |= tool_shorten(result, "stderr", most);
	if (tool_shorten(result, "value", most) || cut)
		json_object_set_new(result, "truncated", json_true());
	tool_shorten(result, "error", most);
	tool_shorten(task, "description", most);
	tool_shorten(task, "code", most);
	tool_shorten(task, "tests", most);
	json_object_del(result, "stdout_base64");
	json_object_del(result, "stderr_base64");
	json_object_del(result, "enforcement");
	json_object_del(validation, "quality");
	shorten_findings(validation);
	if (json_object_get(result, "compile"))
		shorten_result(json_object_get(result, "compile"), most);
}

static int check_mode(const struct tool_options *options, const json_t *input, struct error *err)
{
	static const char *const only_with_task[] = { "context", "tests" };
	const char *task = json_get_text(input, "task", NULL);

	if (task && json_object_get(input, "code"))
		return error_fail(err, "'code' and 'task' conflict: give only one of them");
	if (task && json_object_get(input, "session"))
		return error_fail(err, "'session' goes with 'code', not with 'task'");
	if (task && !task[strspn(task, " \t\r\n")])
		return error_fail(err, "'task' is empty");
	if (task)
		return chat_settings_require(options->model, err) < 0 ? error_wrap(err, "'task' cannot be used") : 0;
	if (!json_object_get(input, "code"))
		return error_fail(err, "'code' or 'task' is missing: give one of them");
	for (size_t i = 0; i < COUNT_OF(only_with_task); i++) {
		const json_t *value = json_object_get(input, only_with_task[i]);

		if (json_is_true(value) || json_string_length(value) > 0)
			return error_fail(err, "'%s' goes with 'task', not with 'code'", only_with_task[i]);
	}
	return 0;
}

static int check_language(const struct tool_options *options, const struct language *language, bool is_task,
			  struct error *err)
{
	AUTO_FREE char *offered = strv_join(options->languages, ", ");

	if (language && !strv_contains(options->languages, language->name))
		return error_fail(err, "language: this server does not offer %s, only %s", language->name, offered);
	if (is_task && language && !language_if_validated(language))
		return error_fail(err, "language: a task's code is validated, and the validator does not read %s",
				  language->title);
	for (size_t i = 0; i < options->languages->count; i++)
		if (!is_task || language_if_validated(language_named(options->languages->items[i])))
			return 0;
	return error_fail(err, "a task's code is validated, and the validator reads none of %s", offered);
}

static void keep_limits_within(const struct limits *allowed, json_t *asked, const char *key, json_t *notes)
{
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		const char *name = limit_fields[limit].name;
		double most = allowed->of[limit], value = json_get_number(asked, name, most);

		if (most > 0 && (value > most || (limit == LIMIT_CPU_TIME && value == 0))) {
			json_object_del(asked, name);
			json_array_append_new(
				notes, json_from_format("%s.%s: the server allows at most %.10g", key, name, most));
		}
	}
}

/* Brings what a call asks for down to what the operator allows, and notes each thing that is not granted. */
static void keep_within(const struct job *usual, json_t *input, json_t *notes)
{
	keep_limits_within(&usual->limits, json_object_get(input, "limits"), "limits", notes);
	keep_limits_within(&usual->compile.limits, json_object_get(json_object_get(input, "compile"), "limits"),
			   "compile.limits", notes);
	if (!usual->network && json_get_bool(input, "network", false)) {
		json_object_del(input, "network");
		json_array_append_new(notes, json_string(usual->policy.allowed_hosts.count
								 ? "network: the server allows only its listed hosts"
								 : "network: the server allows none"));
	}
}

static void give_up_hosts(struct submission *submission)
{
	strv_free(&submission->job.policy.allowed_hosts);
	strv_free(&submission->job.policy.denied_hosts);
	submission->session.names_hosts = true;
}

static json_t *summarise_task(const json_t *outcome)
{
	const char *status = json_get_text(outcome, "status", NULL);
	json_t *ran = json_object_get(outcome, "result"), *summary = json_object();
	json_t *result = json_is_object(ran) ? json_incref(ran) : execution_unrun("failed", NULL);

	if (text_equal(status, "blocked"))
		json_set_text(result, "status", "refused");
	else if (text_equal(status, "sandbox_error") || text_equal(json_get_text(result, "status", NULL), "ok"))
		json_set_text(result, "status", status); /* a program that ran well may still have failed its tests */
	json_object_set(result, "error", json_object_get(outcome, "error"));
	json_object_set(result, "validation", json_object_get(outcome, "validation"));
	for (const struct field *field = task_summary_fields; field->name; field++)
		json_object_set(summary, field->name, json_object_get(outcome, field->name));
	json_object_set_new(result, "task", summary);
	return result;
}

/* The client's own approval of the call stands for approval of the code, which must still pass the gate. */
static json_t *run_task(const struct tool_options *options, struct executor *executor, const json_t *input,
			const struct language *language, const struct submission *submission, int cancel_fd)
{
	const struct task task = {
		.brief = { .task = json_get_text(input, "task", NULL),
			   .context = json_get_text(input, "context", NULL),
			   .language = language,
			   .offered = options->languages,
			   .tests = json_get_bool(input, "tests", false) },
		.model = options->model,
		.submission = submission,
		.retries = options->retries,
		.cancel_fd = cancel_fd,
	};
	json_auto_t *outcome = pipeline_run(executor, &task);

	return summarise_task(outcome);
}

static int execute(const struct tool_call *call, json_t *input, json_t **result, struct error *err)
{
	const struct tool_options *options = call->options;
	const struct language *language = language_named(json_get_text(input, "language", ""));
	bool is_task = json_object_get(input, "task");
	json_auto_t *notes = json_array();
	AUTO_SUBMISSION struct submission submission;

	submission_init(&submission, options->execution.usual);
	if (check_mode(options, input, err) < 0)
		return error_result(err);
	keep_within(options->execution.usual, input, notes);
	/* The rest of a task's submission is read as any other is, around a program that is still to be written. */
	if (is_task)
		json_object_update_missing_new(input, json_pack("{ss ss}", "code", "", "language", languages->name));
	if (submission_from_json(&submission, input, err) < 0 ||
	    check_language(options, is_task ? language : submission.job.language, is_task, err) < 0 ||
	    session_job_from_json(&submission, input, err) < 0)
		return error_result(err);
	if (json_is_false(json_object_get(input, "network")))
		give_up_hosts(&submission);
	submission.id = json_incref(call->id);
	*result = is_task ? run_task(options, call->executor, input, language, &submission, call->io->cancel_fd)
			  : executor_run(call->executor, &submission, call->io);
	json_object_update_missing_new(*result, json_pack("{so}", "limits", limits_to_json(&submission.job.limits)));
	tool_take_images(*result, &options->execution.caps, call->images, notes);
	if (json_array_size(notes) > 0)
		json_object_set(*result, "notes", notes);
	shorten_result(*result, options->longest_text);
	return 0;
}

static int validate(const struct tool_call *call, json_t *input, json_t **result, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;

	if (job_from_json(&job, input, err) < 0)
		return error_result(err);
	*result = executor_judge(call->executor, &job);
	shorten_findings(*result);
	return 0;
}

static int close_session(const struct tool_call *call, json_t *input, json_t **result, struct error *err)
{
	json_t *name = json_object_get(input, "session");

	if (session_check_name(name, err) < 0)
		return error_result(err);
	*result = json_pack("{sO sb}", "session", name, "closed",
			    sessions_close(call->options->execution.sessions, json_string_value(name)));
	return 0;
}

/* In the order of tool_names. */
static const struct tool {
	const struct field *input;
	int (*perform)(const struct tool_call *call, json_t *input, json_t **result, struct error *err);
} tools[] = { { execute_input, execute }, { validate_input, validate }, { close_input, close_session } };

json_t *tool_call(const struct tool_options *options, struct executor *executor, const char *name,
		  const json_t *arguments, json_t *id, const struct exec_io *io)
{
	json_auto_t *input = NULL, *result = NULL, *content = json_array();
	const struct tool_call call = { options, executor, id, io, content };
	const struct tool *tool = tools;
	AUTO_BUF struct buf text = { 0 };
	struct error err;

	while (tool + 1 < tools + COUNT_OF(tools) && !text_equal(name, tool_names[tool - tools]))
		tool++;
	if (tool_check_types(arguments, tool->input, &err) < 0 ||
	    schema_read_json(arguments, tool->input, &input, &err) < 0 ||
	    tool->perform(&call, input, &result, &err) < 0)
		buf_printf(&text, "Invalid arguments: %s", err.message);
	else
		tool_append_text(&text, result);
	json_array_insert_new(content, 0, json_pack("{ss so}", "type", "text", "text", json_from_text(text.data)));

	bool failed = !result || (tool->perform == execute && !text_equal(json_get_text(result, "status", NULL), "ok"));
	return json_pack("{sO sO* sb}", "content", content, "structuredContent", result, "isError", failed);
}
