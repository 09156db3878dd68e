#include "service/session_job.h"

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "validator/validator.h"

#define LONGEST_HISTORY MIB /* the validator reads it again for each job */
#define REMEDY "; close it, or name another"

const struct field session_job_fields[] = {
	{ "session", FIELD_TEXT, "a name; jobs that share it run in order, and keep their variables and files" },
	{ 0 },
};

const struct field session_result_fields[] = {
	{ "value", FIELD_TEXT, "in a session: the last expression, as the language's console shows it" },
	{ "session_new", FIELD_BOOL, "true if the job found no earlier state: it is the first, or the session ended" },
	{ "session_ended", FIELD_BOOL, "true if the session's state was lost with this job" },
	{ "limits", FIELD_MAP, "those that were in force", .fields = limit_fields },
	{ 0 },
};

int session_job_from_json(struct submission *submission, const json_t *object, struct error *err)
{
	const json_t *name = json_object_get(object, "session");
	const struct language *language = submission->job.language;
	struct session_request *request = &submission->session;

	if (!name)
		return 0;
	if (session_check_name(name, err) < 0)
		return error_result(err);
	if (!language || !language->session)
		return error_fail(err, "session: only code in Python, JavaScript or Bash can run in one");
	if (submission->tests.count > 0)
		return error_fail(err, "'session' and 'tests' conflict: each test gets a fresh sandbox");
	request->name = xstrdup(json_string_value(name));
	request->names_network = json_object_get(object, "network");
	request->names_hosts = json_object_get(object, "allow_hosts");
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		request->names_limit[limit] =
			json_object_get(json_object_get(object, "limits"), limit_fields[limit].name);
	return 0;
}

static bool same_hosts(const struct strv *some, const struct strv *others)
{
	for (size_t i = 0; i < some->count; i++)
		if (!strv_contains(others, some->items[i]))
			return false;
	for (size_t i = 0; i < others->count; i++)
		if (!strv_contains(some, others->items[i]))
			return false;
	return true;
}

int session_job_check(const struct named_session *named, const struct target *target,
		      const struct submission *submission, struct error *err)
{
	const struct session_request *request = &submission->session;
	const struct job *job = &submission->job;

	if (!target_can(target, CAN_KEEP_STATE))
		return error_fail(err, "session: only sandproof's own sandbox can hold one");
	if (!named->session)
		return 0;
	if (named->earlier.length > LONGEST_HISTORY)
		return error_fail(err, "this session has run more code than the validator can keep in view" REMEDY);
	if (job->language != named->language)
		return error_fail(err, "language: this session runs %s" REMEDY, named->language->name);
	if ((request->names_network && job->network != named->network) ||
	    (request->names_hosts && !same_hosts(&job->policy.allowed_hosts, &named->allowed_hosts)))
		return error_fail(err, "the network of this session was fixed by its first job" REMEDY);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (request->names_limit[limit] && !session_takes_limit(limit) &&
		    job->limits.of[limit] != named->limits.of[limit])
			return error_fail(err, "limits.%s: the first job of this session fixed it at %.10g" REMEDY,
					  limit_fields[limit].name, named->limits.of[limit]);
	return 0;
}

static void start(struct named_session *named, const struct job *job, int cancel_fd, struct exec_result *result)
{
	named->session = session_start(job, cancel_fd, result);
	named->language = job->language;
	named->limits = job->limits;
	named->network = job->network;
	strv_extend(&named->allowed_hosts, strv_array(&job->policy.allowed_hosts));
}

/*
 * The job as the session runs it, borrowing from the submission. The usual variables come first in the list, and are
 * left out: the interpreter started with them, and its jobs may have changed them since.
 */
static struct job adapt(const struct named_session *named, const struct job *given, const struct job *usual)
{
	struct job job = *given;

	job.env = (struct strv){ (char **)strv_array(&given->env) + usual->env.count,
				 given->env.count - usual->env.count };
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (!session_takes_limit(limit))
			job.limits.of[limit] = named->limits.of[limit];
	return job;
}

json_t *session_job_run(struct named_session *named, const struct executor_options *options,
			const struct submission *submission, const struct exec_io *io)
{
	AUTO_RESULT struct exec_result ran = EXEC_RESULT_INIT;
	AUTO_COLLECTION struct collection collection = { 0 };
	struct session_value value = { 0 };
	bool warm = named->session;
	struct error err;

	if (!warm)
		start(named, &submission->job, io->cancel_fd, &ran);
	if (!named->session)
		return execution_describe(&ran, false);

	const struct job job = adapt(named, &submission->job, options->usual);
	if (session_run(named->session, &job, io, &ran, &value, &err) < 0)
		return execution_unrun("failed", err.message);
	if (options->validate)
		validator_remember(&named->earlier, job.language, buf_text(&job.code), job.code.length);

	json_t *result = execution_describe(&ran, warm);
	if (value.given)
		json_object_set_new(result, "value", json_from_bytes(buf_text(&value.text), value.text.length));
	buf_free(&value.text);
	json_object_set_new(result, "limits", limits_to_json(&job.limits));
	if (submission->collect.count > 0) {
		collect_files(session_work_fd(named->session), &submission->collect, &options->caps, &collection);
		collection_to_json(&collection, result);
	}
	return result;
}

void session_job_describe(const struct named_session *named, bool was_new, json_t *result)
{
	bool ended = named && named->session && !session_is_alive(named->session);

	json_object_update_missing_new(
		result, json_pack("{sn sb sb}", "value", "session_new", was_new, "session_ended", ended));
}
