#include "agent/pipeline.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "validator/validator.h"

#define FEEDBACK_BYTES 4000

enum outcome {
	OUTCOME_OK,
	OUTCOME_GENERATED,
	OUTCOME_BAD_REPLY,
	OUTCOME_SYNTAX_ERROR,
	OUTCOME_RUN_FAILED,
	OUTCOME_TESTS_FAILED,
	OUTCOME_BLOCKED,
	OUTCOME_DECLINED,
	OUTCOME_MODEL_ERROR,
	OUTCOME_SANDBOX_ERROR,
	OUTCOME_CANCELLED,
};

static const char *const outcome_names[] = {
	"ok",	   "generated", "bad_reply",   "syntax_error",	"run_failed", "tests_failed",
	"blocked", "declined",	"model_error", "sandbox_error", "cancelled",  NULL,
};

/* A task's status is its last attempt's outcome, with those that go back to the model folded into `failed`. */
static const char *const status_names[] = {
	"ok", "generated", "failed", "blocked", "declined", "model_error", "sandbox_error", "cancelled", NULL,
};

static bool goes_back(enum outcome outcome)
{
	return outcome >= OUTCOME_BAD_REPLY && outcome <= OUTCOME_TESTS_FAILED;
}

/* What the task's result repeats of its last attempt. */
static const struct field program_fields[] = {
	{ "error", FIELD_TEXT, "what went wrong, as the model is told it" },
	{ "language", FIELD_TEXT },
	{ "description", FIELD_TEXT },
	{ "code", FIELD_TEXT },
	{ "tests", FIELD_TEXT },
	{ "validation", FIELD_MAP, .fields = validator_result_fields },
	{ "test_validation", FIELD_MAP, .fields = validator_result_fields },
	{ "result", FIELD_MAP, "null unless the program ran", .fields = execution_fields },
	{ "test_result", FIELD_MAP, "null unless the tests ran", .fields = execution_fields },
	{ 0 },
};

static const struct field attempt_fields[] = {
	{ "number", FIELD_INT },
	{ "outcome", FIELD_CHOICE, .choices = outcome_names },
	FIELDS_FROM(program_fields),
	{ 0 },
};

const struct field task_statistics_fields[] = {
	{ "attempts", FIELD_INT },
	{ "generations", FIELD_INT, "calls that asked for a new program" },
	{ "refinements", FIELD_INT, "calls that asked for a better one" },
	{ "failed_calls", FIELD_INT, "calls that gave no program" },
	{ "requests", FIELD_INT, "over HTTP, repeats included" },
	{ "prompt_tokens", FIELD_INT },
	{ "completion_tokens", FIELD_INT },
	{ "total_tokens", FIELD_INT },
	{ "validations", FIELD_INT },
	{ "refusals", FIELD_INT, "programs that were not allowed to run" },
	{ "executions", FIELD_INT, "of programs and of their tests" },
	{ 0 },
};

static const struct field time_fields[] = {
	{ "generate_ms", FIELD_NUMBER },
	{ "validate_ms", FIELD_NUMBER },
	{ "execute_ms", FIELD_NUMBER },
	{ "total_ms", FIELD_NUMBER, "approval included" },
	{ 0 },
};

const struct field task_result_fields[] = {
	{ "status", FIELD_CHOICE, .choices = status_names },
	{ "model", FIELD_TEXT },
	{ "stdout", FIELD_TEXT, "of the last attempt's program; null unless it ran" },
	{ "stderr", FIELD_TEXT },
	{ "exit_code", FIELD_INT },
	FIELDS_FROM(program_fields),
	{ "attempts", FIELD_LIST, .item = &(const struct field){ "", FIELD_MAP, .fields = attempt_fields } },
	{ "statistics", FIELD_MAP, .fields = task_statistics_fields },
	{ "time", FIELD_MAP, .fields = time_fields },
	{ 0 },
};

struct task_run {
	const struct task *task;
	struct executor *executor;
	struct generator generator;
	json_t *attempt; /* the current one */
	json_int_t validations, refusals, executions;
	double generate_ms, validate_ms, execute_ms;
};

static enum outcome fail(struct task_run *run, enum outcome outcome, const char *reason)
{
	json_set_text(run->attempt, "error", reason);
	return outcome;
}

static void set_draft(json_t *attempt, const struct draft *draft)
{
	json_set_text(attempt, "language", draft->language->name);
	json_set_text(attempt, "description", draft->description.length ? draft->description.data : NULL);
	json_set_text(attempt, "code", draft->code.data);
	json_set_text(attempt, "tests", draft->tests.data);
}

/* Makes `submission` a copy of the task's own, still without a program. */
static void copy_submission(const struct submission *model, struct submission *submission)
{
	struct error impossible; /* the names have passed the same check before */

	submission_init(submission, &model->job);
	submission->id = json_incref(model->id);
	strv_extend(&submission->collect, strv_array(&model->collect));
	strv_extend(&submission->job.args, strv_array(&model->job.args));
	buf_append(&submission->job.input, buf_text(&model->job.input), model->job.input.length);
	for (const struct job_file *file = model->job.files; file < model->job.files + model->job.file_count; file++)
		job_add_file(&submission->job, file->name, buf_text(&file->bytes), file->bytes.length, file->executable,
			     &impossible);
}

static enum outcome validate(struct task_run *run, const struct submission *submission, const char *key)
{
	double start = clock_ms();
	json_t *validation = executor_judge(run->executor, &submission->job);

	run->validate_ms += clock_ms() - start;
	run->validations++;
	json_object_set_new(run->attempt, key, validation);
	if (validator_accepts(validation))
		return OUTCOME_OK;

	json_auto_t *refusal = executor_refuse(run->executor, submission, validation);
	run->refusals++;
	return fail(run, executor_only_malformed(validation) ? OUTCOME_SYNTAX_ERROR : OUTCOME_BLOCKED,
		    json_get_text(refusal, "error", NULL));
}

/* The tests are judged as the model wrote them, so that each finding's line is one that the approver sees. */
static enum outcome validate_tests(struct task_run *run, const struct draft *draft)
{
	AUTO_SUBMISSION struct submission tests;

	submission_init(&tests, &run->task->submission->job);
	tests.id = json_incref(run->task->submission->id);
	tests.job.language = draft->language;
	tests.job.name = xasprintf("tests%s", draft->language->extensions[0]);
	buf_append(&tests.job.code, draft->tests.data, draft->tests.length);
	return validate(run, &tests, "test_validation");
}

static bool is_cancelled(const struct task *task)
{
	return fd_readable(task->cancel_fd, 0);
}

static enum outcome approve(struct task_run *run, const struct submission *submission)
{
	const struct task *task = run->task;
	const char *objection = task->approve ? task->approve(task->context, run->attempt) : NULL;

	if (!objection && !is_cancelled(task))
		return OUTCOME_OK;
	/* This puts the refusal in the audit log. */
	json_decref(executor_refuse(run->executor, submission, json_object_get(run->attempt, "validation")));
	run->refusals++;
	return is_cancelled(task) ? fail(run, OUTCOME_CANCELLED, "interrupted")
				  : fail(run, OUTCOME_DECLINED, objection);
}

/* The end of a stream is where the cause of a failure is. */
static void append_tail(struct buf *out, const json_t *result, const char *stream)
{
	const json_t *text = json_object_get(result, stream);
	size_t length = json_string_length(text), from = length > FEEDBACK_BYTES ? length - FEEDBACK_BYTES : 0;

	if (length > 0)
		buf_printf(out, "\n%s%s:\n", from ? "the end of " : "", stream);
	for (size_t i = from; i < length; i++)
		buf_putc(out, (char)(json_string_value(text)[i] ?: ' '));
}

static enum outcome judge_result(struct task_run *run, const json_t *result, const char *subject, enum outcome failure)
{
	const char *status = json_get_text(result, "status", NULL);
	AUTO_BUF struct buf reason = { 0 };

	if (text_equal(status, "ok"))
		return OUTCOME_OK;
	if (text_equal(status, "cancelled"))
		return fail(run, OUTCOME_CANCELLED, "interrupted");
	if (text_equal(status, "sandbox_error") || text_equal(status, "invalid"))
		return fail(run, OUTCOME_SANDBOX_ERROR, json_get_text(result, "error", status));
	if (!text_equal(status, "failed"))
		buf_printf(&reason, "%s met a limit: %s", subject, status);
	else if (json_get_int(result, "signal", 0))
		buf_printf(&reason, "%s died of signal %d", subject, (int)json_get_int(result, "signal", 0));
	else
		buf_printf(&reason, "%s exited with code %d", subject, (int)json_get_int(result, "exit_code", 0));
	append_tail(&reason, result, "stderr");
	append_tail(&reason, result, "stdout");
	return fail(run, failure, reason.data);
}

static const json_t *execute(struct task_run *run, const struct submission *submission, const char *validation_key,
			     const char *key)
{
	struct exec_io io = EXEC_IO_INIT;
	double start = clock_ms();

	io.cancel_fd = run->task->cancel_fd;

	json_t *result = executor_perform(run->executor, submission, json_object_get(run->attempt, validation_key),
					  run->task->approve ? "approved" : "allowed", &io);
	run->execute_ms += clock_ms() - start;
	run->executions++;
	json_object_del(result, "validation"); /* the attempt holds it */
	json_object_set_new(run->attempt, key, result);
	return result;
}

static enum outcome execute_tests(struct task_run *run, const struct draft *draft)
{
	AUTO_SUBMISSION struct submission submission;
	struct error err;

	copy_submission(run->task->submission, &submission);
	strv_free(&submission.collect);
	if (generator_test_job(draft, &submission.job, &err) < 0)
		return fail(run, OUTCOME_SANDBOX_ERROR, err.message);

	const json_t *result = execute(run, &submission, "test_validation", "test_result");
	const json_t *output = json_object_get(result, "stdout");
	enum outcome outcome = judge_result(run, result, "the tests", OUTCOME_TESTS_FAILED);

	/* The tests run after the program. One that exits with 0 first would pass without being tested. */
	if (outcome == OUTCOME_OK && !memmem(json_string_value(output), json_string_length(output),
					     GENERATOR_TESTS_BEGIN, strlen(GENERATOR_TESTS_BEGIN)))
		return fail(run, OUTCOME_TESTS_FAILED, "the program exited before its tests could begin");
	return outcome;
}

/* The program and its tests are both validated before the question, so one approval covers all that will run. */
static enum outcome try_draft(struct task_run *run, const struct draft *draft)
{
	AUTO_SUBMISSION struct submission submission;
	bool has_tests = draft->tests.length > 0;

	copy_submission(run->task->submission, &submission);
	submission.job.language = draft->language;
	buf_append(&submission.job.code, draft->code.data, draft->code.length);

	enum outcome outcome = validate(run, &submission, "validation");
	if (outcome == OUTCOME_OK && has_tests)
		outcome = validate_tests(run, draft);
	if (outcome == OUTCOME_OK)
		outcome = run->task->dry_run ? OUTCOME_GENERATED : approve(run, &submission);
	if (outcome == OUTCOME_OK)
		outcome = judge_result(run, execute(run, &submission, "validation", "result"), "the program",
				       OUTCOME_RUN_FAILED);
	return outcome == OUTCOME_OK && has_tests ? execute_tests(run, draft) : outcome;
}

static enum outcome make_attempt(struct task_run *run, const char *feedback)
{
	AUTO_DRAFT struct draft draft = { 0 };
	double start = clock_ms();
	struct error err;
	int r = generator_ask(&run->generator, feedback, &draft, &err);

	run->generate_ms += clock_ms() - start;
	if (r == -ECANCELED)
		return fail(run, OUTCOME_CANCELLED, "interrupted");
	if (r < 0)
		return fail(run, r == -EBADMSG ? OUTCOME_BAD_REPLY : OUTCOME_MODEL_ERROR, err.message);
	set_draft(run->attempt, &draft);
	return try_draft(run, &draft);
}

static json_t *describe_statistics(const struct task_run *run, size_t attempts)
{
	const struct generator *generator = &run->generator;
	const struct chat *chat = &generator->chat;

	return json_pack("{sI sI sI sI sI sI sI sI sI sI sI}", "attempts", (json_int_t)attempts, "generations",
			 generator->generations, "refinements", generator->refinements, "failed_calls",
			 generator->failures, "requests", chat->requests, "prompt_tokens", chat->prompt_tokens,
			 "completion_tokens", chat->completion_tokens, "total_tokens", chat->total_tokens,
			 "validations", run->validations, "refusals", run->refusals, "executions", run->executions);
}

static json_t *describe(const struct task_run *run, enum outcome outcome, json_t *attempts, double total_ms)
{
	const json_t *ran = json_object_get(run->attempt, "result");
	json_t *result =
		json_pack("{ss so sO? sO? sO?}", "status", goes_back(outcome) ? "failed" : outcome_names[outcome],
			  "model", json_from_text(run->task->model->model), "stdout", json_object_get(ran, "stdout"),
			  "stderr", json_object_get(ran, "stderr"), "exit_code", json_object_get(ran, "exit_code"));

	for (const struct field *field = program_fields; field->name; field++)
		json_object_set(result, field->name, json_object_get(run->attempt, field->name));
	json_object_set(result, "attempts", attempts);
	json_object_set_new(result, "statistics", describe_statistics(run, json_array_size(attempts)));
	json_object_set_new(result, "time",
			    json_pack("{so so so so}", "generate_ms", json_from_measure(run->generate_ms),
				      "validate_ms", json_from_measure(run->validate_ms), "execute_ms",
				      json_from_measure(run->execute_ms), "total_ms", json_from_measure(total_ms)));
	return result;
}

json_t *pipeline_run(struct executor *executor, const struct task *task)
{
	struct task_run run = { .task = task, .executor = executor };
	json_auto_t *attempts = json_array();
	double start = clock_ms();
	enum outcome outcome;

	generator_open(&run.generator, task->model, &task->brief, &task->submission->job, task->cancel_fd);
	for (json_int_t number = 1;; number++) {
		const char *feedback = json_get_text(run.attempt, "error", NULL);

		run.attempt = json_pack("{sI sn}", "number", number, "outcome");
		for (const struct field *field = program_fields; field->name; field++)
			json_object_set_new(run.attempt, field->name, json_null());
		json_array_append_new(attempts, run.attempt);
		outcome = make_attempt(&run, feedback);
		json_set_text(run.attempt, "outcome", outcome_names[outcome]);
		if (!goes_back(outcome) || number > task->retries)
			break;
		if (task->retrying)
			task->retrying(task->context, run.attempt);
	}

	json_t *result = describe(&run, outcome, attempts, clock_ms() - start);
	generator_close(&run.generator);
	return result;
}
