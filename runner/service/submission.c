/* What goes into an executor, and the shape of what comes out. */
#include <signal.h>

#include "base/json.h"
#include "base/text.h"
#include "service/executor.h"
#include "validator/validator.h"

#define MOST_PATTERNS 64

const char *const execution_statuses[] = {
	"ok",	   "failed",  "timeout",   "out_of_memory",	 "cpu_limit", "sandbox_error",
	"refused", "invalid", "cancelled", STATUS_COMPILE_ERROR, NULL,
};

const struct field execution_fields[] = {
	{ "status", FIELD_CHOICE, "how the job ended", .choices = execution_statuses },
	FIELDS_FROM(program_result_fields + 1), /* all but its narrower `status` */
	{ "warm", FIELD_BOOL, "whether a sandbox of the pool served it" },
	{ "forked", FIELD_BOOL, "whether its interpreter was a copy of a running one" },
	{ "validation", FIELD_MAP, "what the validator found, if it was asked", .fields = validator_result_fields },
	FIELDS_FROM(collect_result_fields),
	{ 0 },
};

const struct field submission_fields[] = {
	FIELDS_FROM(job_fields),
	{ "collect", FIELD_LIST, "patterns of files to return from the work directory, such as out/*.csv",
	  .item = &field_text },
	{ 0 },
};

void submission_init(struct submission *submission, const struct job *usual)
{
	*submission = (struct submission){ 0 };
	job_inherit(&submission->job, usual);
	strv_extend(&submission->job.env, strv_array(&usual->env));
}

int submission_from_json(struct submission *submission, const json_t *object, struct error *err)
{
	if (job_from_json(&submission->job, object, err) < 0)
		return error_result(err);
	json_to_strv(json_object_get(object, "collect"), &submission->collect);
	if (submission->collect.count > MOST_PATTERNS)
		return error_fail(err, "collect: give at most %d patterns", MOST_PATTERNS);
	for (size_t i = 0; i < submission->collect.count; i++)
		if (collect_check_pattern(submission->collect.items[i], err) < 0)
			return error_wrap(err, "collect");
	return 0;
}

void submission_free(struct submission *submission)
{
	job_free(&submission->job);
	strv_free(&submission->collect);
	free(TAKE(submission->session.name));
	tests_free(&submission->tests);
	json_decref(TAKE(submission->id));
}

json_t *execution_describe(const struct exec_result *ran, bool warm)
{
	json_t *result = exec_result_to_json(ran);

	json_object_set_new(result, "warm", json_boolean(warm));
	json_object_set_new(result, "forked", json_boolean(ran->forked));
	if (ran->cancelled)
		json_set_text(result, "status", "cancelled");
	return result;
}

json_t *execution_unrun(const char *status, const char *reason)
{
	const struct exec_result nothing = EXEC_RESULT_INIT;
	json_t *result = exec_result_to_json(&nothing);

	json_set_text(result, "status", status);
	json_set_text(result, "error", reason);
	json_object_set_new(result, "warm", json_false());
	json_object_set_new(result, "forked", json_false());
	return result;
}

int execution_exit_code(const json_t *result)
{
	const char *status = json_get_text(result, "status", NULL);
	struct exec_result ended = { .status = EXEC_SANDBOX_ERROR,
				     .exit_code = (int)json_get_int(result, "exit_code", -1),
				     .signal = (int)json_get_int(result, "signal", 0) };

	if (text_equal(status, "refused"))
		return EXIT_REFUSED;
	if (text_equal(status, STATUS_COMPILE_ERROR))
		return EXIT_COMPILE_ERROR;
	if (text_equal(status, "cancelled"))
		return 128 + SIGKILL;
	for (enum exec_status known = EXEC_OK; known < EXEC_SANDBOX_ERROR; known++)
		if (text_equal(status, execution_statuses[known]))
			ended.status = known;
	return exec_result_exit_code(&ended);
}
