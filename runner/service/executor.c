#include "service/executor.h"

#include "base/json.h"
#include "base/text.h"
#include "service/session_job.h"
#include "target/instance.h"
#include "validator/validator.h"

struct executor {
	struct executor_options options;
	struct target *target;
	struct validator *validator;
	struct named_session *session; /* that of the job in hand, or NULL */
};

int executor_open(const struct executor_options *options, struct executor **executor, struct error *err)
{
	const struct validator_options judging = { .policy = options->policy };
	AUTO_EXECUTOR struct executor *made = xcalloc(1, sizeof *made);

	made->options = *options;
	if (target_copy(options->target, &made->target, err) < 0 || validator_open(&judging, &made->validator, err) < 0)
		return error_result(err);
	if (options->keep_warm &&
	    target_keep_warm(made->target, options->usual, options->keep_warm, options->preload, err) < 0)
		return error_result(err);
	*executor = TAKE(made);
	return 0;
}

int executor_prepare_for_threads(struct executor *executor, struct error *err)
{
	if (!executor->options.validate && !executor->options.judges_on_request)
		return 0;
	return validator_prepare_for_threads(executor->validator, err);
}

void executor_close(struct executor **executor)
{
	if (!*executor)
		return;
	validator_close(&(*executor)->validator);
	target_close(&(*executor)->target);
	free(TAKE(*executor));
}

static bool is_machine_code(const struct job_file *file)
{
	static const char *const modules[] = { ".pyc", ".so", ".node", NULL };

	return text_in(strrchr(file->name, '.') ?: "", modules) ||
	       (file->executable && text_starts_with(buf_text(&file->bytes), "\177ELF"));
}

/* Why the job would run code that the validator is not shown, or NULL. */
static json_t *hidden_code(const struct job *job)
{
	static const char *const loaders[] = { "BASH_ENV=",	 "PS4=",	"NODE_OPTIONS=",
					       "PYTHONINSPECT=", "LD_PRELOAD=", "LD_AUDIT=" };

	if (!job->language)
		return json_string("a plain command has no code to validate");
	for (size_t i = 0; i < job->env.count; i++)
		for (size_t known = 0; known < COUNT_OF(loaders); known++)
			if (text_starts_with(job->env.items[i], loaders[known]))
				return json_from_format("%s... can make the interpreter run other code",
							loaders[known]);
	for (size_t i = 0; i < job->file_count; i++)
		if (is_machine_code(&job->files[i]))
			return json_from_format("the file %s is compiled code, which the validator cannot read",
						job->files[i].name);
	return NULL;
}

json_t *executor_judge(struct executor *executor, const struct job *job)
{
	json_t *reason = hidden_code(job);

	if (reason)
		return json_pack("{sb sb so}", "complete", false, "safe", false, "reason", reason);

	AUTO_FREE char *name = job_program_name(job);
	const struct code_context context = { .earlier = executor->session ? executor->session->earlier.data : NULL };
	json_t *verdict = validator_check_in(executor->validator, context, job->language, name, buf_text(&job->code),
					     job->code.length);

	/* The program could import any of its files, so one that is source code passes the same gate. */
	for (size_t i = 0; i < job->file_count && validator_accepts(verdict); i++) {
		const struct job_file *file = &job->files[i];
		const char *code = buf_text(&file->bytes);
		const struct language *language = language_if_validated(language_of_source(file->name, code));

		if (!language)
			continue;
		json_t *other = validator_check(executor->validator, language, file->name, code, file->bytes.length);
		bool accepted = validator_accepts(other);
		json_decref(accepted ? other : verdict);
		verdict = accepted ? verdict : other;
	}
	return verdict;
}

static json_t *record(const struct executor *executor, const struct submission *submission, json_t *validation,
		      const char *decision, json_t *result)
{
	if (validation)
		json_object_set(result, "validation", validation);
	audit_record(executor->options.audit, &(struct audit_entry){ .source = executor->options.source,
								     .id = submission->id,
								     .target = executor->target->name,
								     .job = &submission->job,
								     .decision = decision,
								     .result = result });
	return result;
}

bool executor_only_malformed(const json_t *validation)
{
	return json_is_false(json_object_get(json_object_get(validation, "syntax"), "valid")) &&
	       !text_equal(json_get_text(validation, "risk", NULL), "high");
}

json_t *executor_refuse(struct executor *executor, const struct submission *submission, json_t *validation)
{
	AUTO_BUF struct buf reason = { 0 };

	if (validator_accepts(validation))
		return record(executor, submission, validation, "declined",
			      execution_unrun("refused", "it was not approved"));
	buf_printf(&reason, "the validator refused %s:\n", json_get_text(validation, "path", "the job"));
	validator_explain(validation, &reason);
	buf_truncate(&reason, reason.length - (reason.data[reason.length - 1] == '\n'));
	return record(executor, submission, validation, executor_only_malformed(validation) ? "invalid" : "blocked",
		      execution_unrun("refused", buf_text(&reason)));
}

/* One life of a sandbox. What it collects is taken off `caps`. */
static json_t *run_once(struct target *target, const struct job *job, const struct exec_io *io,
			const struct strv *patterns, struct collect_caps *caps)
{
	AUTO_RESULT struct exec_result ran = EXEC_RESULT_INIT;
	AUTO_COLLECTION struct collection collection = { 0 };
	struct instance *instance;
	struct error recorded;
	bool collects = instance_create(target, job, io->cancel_fd, &instance, &ran, &recorded) == 0 &&
			instance_run(instance, job, io, &ran, &recorded) == 0 && patterns->count > 0;
	bool warm = instance_is_warm(instance);

	if (collects)
		instance_collect(instance, patterns, caps, &collection);
	instance_destroy(instance, &ran, &recorded);
	caps->files -= (int64_t)collection.file_count;
	for (size_t i = 0; i < collection.file_count; i++)
		caps->bytes -= (int64_t)collection.files[i].bytes.length;

	json_t *result = execution_describe(&ran, warm);
	if (collects)
		collection_to_json(&collection, result);
	return result;
}

/* Each has an instance of its own, since a service's sandbox would keep what an earlier test left. */
static json_t *run_tests(struct executor *executor, const struct submission *submission, struct program *program,
			 const struct exec_io *io)
{
	const struct tests *tests = &submission->tests;
	struct collect_caps caps = executor->options.caps;
	struct grading grading = { 0 };

	for (const struct test *test = tests->items; test < tests->items + tests->count; test++) {
		struct exec_io fed = *io;

		if (test->has_input) {
			fed.input = test->input.data;
			fed.input_length = test->input.length;
		}
		if (!grading_add(&grading, test,
				 run_once(executor->target, program_job(program, &test->args), &fed,
					  &submission->collect, &caps)))
			break;
	}
	return grading_finish(&grading);
}

static json_t *run(struct executor *executor, const struct submission *submission, const struct exec_io *io)
{
	AUTO_RESULT struct exec_result unrun = EXEC_RESULT_INIT;
	AUTO_PROGRAM struct program program = { 0 };
	struct collect_caps caps = executor->options.caps;
	struct error err;
	json_t *result;
	int r = program_prepare(&program, executor->target, &submission->job, &(struct builder){ io->cancel_fd }, &err);

	if (instance_record(r, &unrun, &err) < 0 || program.failure)
		result = execution_describe(&unrun, false);
	else if (submission->tests.count > 0)
		result = run_tests(executor, submission, &program, io);
	else
		result = run_once(executor->target, program_job(&program, NULL), io, &submission->collect, &caps);
	program_describe(&program, result);
	return result;
}

json_t *executor_perform(struct executor *executor, const struct submission *submission, json_t *validation,
			 const char *decision, const struct exec_io *io)
{
	struct exec_io fed = *io;
	struct error err;

	fed.input = submission->job.input.data;
	fed.input_length = submission->job.input.length;
	if (audit_check(executor->options.audit, &err) < 0)
		return execution_unrun("sandbox_error", err.message);
	if (submission->collect.count > 0 && !target_can(executor->target, CAN_COLLECT))
		return execution_unrun("invalid", "collect: only sandproof's own sandbox can return files");
	return record(executor, submission, validation, decision,
		      executor->session ? session_job_run(executor->session, &executor->options, submission, io)
					: run(executor, submission, &fed));
}

static json_t *gate_and_run(struct executor *executor, const struct submission *submission, const struct exec_io *io)
{
	const struct language *language = submission->job.language;
	bool exempt = executor->options.admits_unread && language && !language_if_validated(language);
	json_auto_t *validation =
		executor->options.validate && !exempt ? executor_judge(executor, &submission->job) : NULL;

	if (validation && !validator_accepts(validation))
		return executor_refuse(executor, submission, validation);
	return executor_perform(executor, submission, validation, "allowed", io);
}

json_t *executor_run(struct executor *executor, const struct submission *submission, const struct exec_io *io)
{
	struct sessions *sessions = executor->options.sessions;
	struct error err;
	json_t *result;

	if (!submission->session.name)
		return gate_and_run(executor, submission, io);

	bool has_room = sessions_take(sessions, submission->session.name, &executor->session, &err) == 0;
	bool was_new = !has_room || !executor->session->session;

	if (has_room && session_job_check(executor->session, executor->target, submission, &err) == 0)
		result = gate_and_run(executor, submission, io);
	else
		result = execution_unrun(has_room ? "invalid" : "refused", err.message);
	session_job_describe(executor->session, was_new, result);
	if (has_room)
		sessions_put_back(sessions, TAKE(executor->session));
	return result;
}

struct target *executor_target(const struct executor *executor)
{
	return executor->target;
}
