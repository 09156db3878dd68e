/* Is a client of `sandproof batch`: takes its steps in order, then closes the input and reads to the end. */
#include <signal.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/lease.h"
#include "base/text.h"
#include "config/matcher.h"
#include "engine/actions/action.h"
#include "engine/actions/subcommand.h"
#include "host/leftovers.h"
#include "http/http.h"
#include "service/batch.h"
#include "service/metrics.h"
#include "validator/validator.h"

#define WAIT_MS 60e3
#define POLL_S 0.005
#define MOST_REPEATS 100000

static const char *const signal_names[] = { "TERM", "INT", "HUP", "SIGTERM", "SIGINT", "SIGHUP", NULL };
static const int signal_numbers[] = { SIGTERM, SIGINT, SIGHUP };

/* Each is the flag of that name. */
static const struct field option_fields[] = {
	{ "workers", FIELD_INT, "jobs at once" },
	{ "queue", FIELD_INT, "jobs that may wait" },
	{ "rate", FIELD_NUMBER, "jobs begun each second" },
	{ "warm", FIELD_LIST, "languages to have waiting from the start", .item = &field_text },
	{ "grace", FIELD_DURATION, "how long running jobs may go on after a signal" },
	{ "cache", FIELD_BOOL, "answer a repeated job with its earlier result" },
	{ "cache_ttl", FIELD_DURATION, "how long a result is kept" },
	{ "cache_entries", FIELD_INT, "results kept at most" },
	{ "cache_bytes", FIELD_SIZE, "their size at most" },
	{ "max_sessions", FIELD_INT, "sessions that may be open at once" },
	{ "session_idle", FIELD_DURATION, "how long a session lasts without a job" },
	{ "validate", FIELD_BOOL, "refuse code that is invalid or of high risk" },
	{ "policy", FIELD_MAP, "the validator's policy", .fields = policy_fields },
	{ "limits", FIELD_MAP, "of jobs that name none", .fields = limit_fields },
	{ 0 },
};

static const struct field step_fields[] = {
	{ "id", FIELD_TEXT, "of a job or a request" },
	FIELDS_FROM(batch_job_fields),
	{ "repeat", FIELD_INT, "send the job this many times, as ID-1, ID-2 and so on" },
	{ "op", FIELD_CHOICE, "a request; its answer is awaited, and joins the snapshots", .choices = batch_ops },
	{ "raw", FIELD_TEXT, "a line to send as it is" },
	{ "wait", FIELD_ANY, "for the results of these ids, or until the metrics satisfy this matcher" },
	{ "sleep", FIELD_DURATION, "do nothing for this long" },
	{ "signal", FIELD_CHOICE, "send this to the service", .choices = signal_names },
	{ 0 },
};

static const struct field input_fields[] = {
	{ "options", FIELD_MAP, "the service's flags", .fields = option_fields },
	{ "steps", FIELD_LIST, "in order", .required = true,
	  .item = &(const struct field){ "", FIELD_MAP, .fields = step_fields } },
	{ 0 },
};

static const struct field snapshot_fields[] = {
	{ "op", FIELD_TEXT },
	{ "id", FIELD_TEXT },
	FIELDS_FROM(metrics_fields),
	{ "status", FIELD_TEXT },
	{ "reason", FIELD_TEXT },
	{ "cleared", FIELD_INT },
	{ "session", FIELD_TEXT },
	{ "closed", FIELD_BOOL },
	{ "processes_seen", FIELD_INT, "beneath the service, before a close_session" },
	{ "left_behind", FIELD_LIST, "those of them, and of their cgroups, that outlived it", .item = &field_text },
	{ 0 },
};

static const struct field result_fields[] = {
	{ "results", FIELD_DICT, "by id; one without an id is under line-N",
	  .item = &(const struct field){ "", FIELD_MAP, .fields = service_result_fields } },
	{ "duplicates", FIELD_INT, "results whose id had been answered before" },
	{ "snapshots", FIELD_LIST, "the answers to requests, in order",
	  .item = &(const struct field){ "", FIELD_MAP, .fields = snapshot_fields } },
	{ "metrics", FIELD_MAP, "at the end", .fields = metrics_fields },
	{ "exit_code", FIELD_INT },
	{ "duration_ms", FIELD_NUMBER, "from the service's start to its end, seen from outside" },
	{ "processes_seen", FIELD_INT, "beneath the service, when it was told to stop" },
	{ "left_behind", FIELD_LIST, "those of them, and of their cgroups, that outlived it", .item = &field_text },
	FIELDS_FROM(action_cost_fields),
	{ 0 },
};

struct session {
	struct subcommand *service;
	json_t *results, *snapshots;
	json_int_t duplicates;
	bool ended;
	struct leftovers *leftovers;
};

/* A `wait` that is a map is a matcher, which the table could not check for what it is. */
static int read_condition(const json_t *step, json_t **matcher, struct error *err)
{
	static const struct field condition[] = { { "wait", FIELD_MATCHER, .fields = metrics_fields }, { 0 } };
	json_auto_t *given = json_pack("{sO}", "wait", json_object_get(step, "wait")), *normal = NULL;

	if (schema_read_json(given, condition, &normal, err) < 0)
		return error_result(err);
	*matcher = json_incref(json_object_get(normal, "wait"));
	return 0;
}

static json_t *awaited_ids(const json_t *step)
{
	json_t *what = json_object_get(step, "wait");

	return json_is_array(what) ? json_incref(what) : json_pack("[O*]", json_is_object(what) ? NULL : what);
}

static int check_step(const json_t *step, struct error *err)
{
	static const char *const alone[] = { "op", "raw", "wait", "sleep", "signal" };
	json_int_t repeat = json_get_int(step, "repeat", 1);
	AUTO_SUBMISSION struct submission submission = { .job = JOB_INIT };
	json_auto_t *matcher = NULL;

	for (size_t i = 0; i < COUNT_OF(alone); i++) {
		if (!json_object_get(step, alone[i]))
			continue;
		if (json_object_size(step) >
		    1u + (i == 0 && json_object_get(step, "id")) + (i == 0 && json_object_get(step, "session")))
			return error_fail(err, "'%s' is a step of its own", alone[i]);
		return json_is_object(json_object_get(step, "wait")) ? read_condition(step, &matcher, err) : 0;
	}
	if (repeat < 1 || repeat > MOST_REPEATS)
		return error_fail(err, "repeat must be from 1 to %d", MOST_REPEATS);
	return submission_from_json(&submission, step, err);
}

static char *key_of(const json_t *id)
{
	AUTO_BUF struct buf text = { 0 };

	if (json_is_string(id))
		return xstrdup(json_string_value(id));
	json_append(&text, id, false);
	return buf_take(&text);
}

/* Whether a step before this one may send a job with that id. Waiting for any other would never end. */
static bool sent_before(const json_t *steps, size_t position, const json_t *id)
{
	AUTO_FREE char *key = key_of(id);

	for (size_t i = 0; i < position; i++) {
		const json_t *step = json_array_get(steps, i);
		const char *sent = json_get_text(step, "id", NULL);

		if (json_object_get(step, "raw") || (text_equal(sent, key) && !json_object_get(step, "op")) ||
		    (json_object_get(step, "repeat") && text_starts_with(key, sent ?: "job")))
			return true;
	}
	return false;
}

static int check(const json_t *input, struct error *err)
{
	const json_t *steps = json_object_get(input, "steps");

	for (size_t i = 0; i < json_array_size(steps); i++) {
		json_auto_t *ids = awaited_ids(json_array_get(steps, i));

		if (check_step(json_array_get(steps, i), err) < 0)
			return error_wrap(err, "step %zu", i + 1);
		for (size_t id = 0; id < json_array_size(ids); id++)
			if (!sent_before(steps, i, json_array_get(ids, id)))
				return error_fail(err, "step %zu waits for an id that no earlier job has", i + 1);
	}
	return 0;
}

/* Reads one line. A result is filed; the answer to a request is given to the caller, or dropped. */
static int take_line(struct session *session, json_t **answer, struct error *err)
{
	json_auto_t *line = NULL;

	if (subcommand_receive(session->service, &line, err) < 0)
		return error_result(err);
	session->ended = !line;
	if (answer && json_object_get(line, "op"))
		*answer = json_incref(line);
	if (!line || json_object_get(line, "op"))
		return 0;

	const json_t *id = json_object_get(line, "id");
	AUTO_FREE char *key = json_is_null(id) ? xasprintf("line-%lld", json_get_int(line, "line", 0)) : key_of(id);
	session->duplicates += json_object_get(session->results, key) != NULL;
	json_object_set(session->results, key, line);
	return 0;
}

static int request(struct session *session, const json_t *line, json_t **answer, struct error *err)
{
	if (subcommand_send(session->service, line, err) < 0)
		return error_result(err);
	while (!*answer && !session->ended)
		if (take_line(session, answer, err) < 0)
			return error_result(err);
	return *answer ? 0 : subcommand_blame(session->service, "the service ended before it answered", err);
}

static int await_result(struct session *session, const json_t *id, struct error *err)
{
	AUTO_FREE char *key = key_of(id);

	while (!json_object_get(session->results, key) && !session->ended)
		if (take_line(session, NULL, err) < 0)
			return error_result(err);
	return session->ended ? subcommand_blame(session->service, "the service ended before an awaited result", err)
			      : 0;
}

static int await_metrics(struct session *session, const json_t *step, struct error *err)
{
	json_auto_t *ask = json_pack("{ss}", "op", "metrics"), *matcher = NULL;

	if (read_condition(step, &matcher, err) < 0)
		return error_result(err);
	for (double deadline = clock_ms() + WAIT_MS;;) {
		json_auto_t *metrics = NULL, *mismatches = json_array();
		AUTO_BUF struct buf text = { 0 };

		if (request(session, ask, &metrics, err) < 0)
			return error_result(err);
		if (matcher_matches(matcher, metrics, mismatches))
			return 0;
		json_append(&text, mismatches, false);
		if (clock_ms() > deadline)
			return error_fail(err, "the metrics never came to match: %s", text.data);
		if (http_pause(POLL_S, session->service->cancel_fd, err) < 0)
			return error_result(err);
	}
}

static int await(struct session *session, const json_t *step, struct error *err)
{
	json_auto_t *ids = awaited_ids(step);

	for (size_t i = 0; i < json_array_size(ids); i++)
		if (await_result(session, json_array_get(ids, i), err) < 0)
			return error_result(err);
	return json_is_object(json_object_get(step, "wait")) ? await_metrics(session, step, err) : 0;
}

static int send_jobs(struct session *session, const json_t *step, struct error *err)
{
	json_auto_t *job = json_deep_copy(step);

	if (json_object_del(job, "repeat") < 0)
		return subcommand_send(session->service, job, err);
	for (json_int_t i = 1; i <= json_get_int(step, "repeat", 0); i++) {
		json_object_set_new(job, "id", json_from_format("%s-%lld", json_get_text(step, "id", "job"), i));
		if (subcommand_send(session->service, job, err) < 0)
			return error_result(err);
	}
	return 0;
}

static int take_snapshot(struct session *session, const json_t *step, struct error *err)
{
	__attribute__((cleanup(leftovers_free))) struct leftovers before = { 0 };
	bool closes = json_object_get(step, "session");
	json_t *answer = NULL;

	if (closes)
		leftovers_note(&before, session->service->pid);
	if (request(session, step, &answer, err) < 0)
		return error_result(err);
	if (closes)
		json_object_update_new(answer, json_pack("{sI so}", "processes_seen", (json_int_t)before.process_count,
							 "left_behind", leftovers_find(&before)));
	return json_array_append_new(session->snapshots, answer);
}

static int take_step(struct session *session, const json_t *step, struct error *err)
{
	const json_t *raw = json_object_get(step, "raw");

	if (raw)
		return subcommand_send_text(session->service, json_string_value(raw), json_string_length(raw), err);
	if (json_object_get(step, "wait"))
		return await(session, step, err);
	if (json_object_get(step, "sleep"))
		return http_pause(json_get_number(step, "sleep", 0), session->service->cancel_fd, err);
	if (json_object_get(step, "op"))
		return take_snapshot(session, step, err);
	for (size_t i = 0; signal_names[i]; i++) {
		if (text_equal(json_get_text(step, "signal", NULL), signal_names[i])) {
			leftovers_note(session->leftovers, session->service->pid);
			kill(session->service->pid, signal_numbers[i % COUNT_OF(signal_numbers)]);
			return 0;
		}
	}
	return send_jobs(session, step, err);
}

static int take_steps(struct session *session, const json_t *steps, struct error *err)
{
	json_auto_t *ask = json_pack("{ss}", "op", "health"), *greeting = NULL;

	/* Only once it answers is it sure to have begun catching signals. */
	if (request(session, ask, &greeting, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(steps); i++)
		if (take_step(session, json_array_get(steps, i), err) < 0)
			return error_wrap(err, "step %zu", i + 1);
	leftovers_note(session->leftovers, session->service->pid);
	subcommand_close_input(session->service);
	while (!session->ended)
		if (take_line(session, NULL, err) < 0)
			return error_result(err);
	return 0;
}

static int perform(const struct action_context *context, const json_t *definition, json_t *record, struct error *err)
{
	const json_t *input = json_object_get(definition, "input");
	__attribute__((cleanup(leftovers_free))) struct leftovers leftovers = { 0 };
	AUTO_SCRATCH struct scratch scratch = { 0 };
	AUTO_SUBCOMMAND struct subcommand service = SUBCOMMAND_INIT(context->cancel_fd);
	AUTO_BUF struct buf errors = { 0 };
	json_auto_t *results = json_object(), *snapshots = json_array(), *metrics = NULL;
	struct session session = { &service, results, snapshots, .leftovers = &leftovers };

	if (scratch_make(&scratch, NULL, err) < 0)
		return error_result(err);

	AUTO_FREE char *metrics_path = xasprintf("%s/metrics.json", scratch.path);
	double start = clock_ms();

	strv_addf(&service.argv, "--metrics=%s", metrics_path);
	if (subcommand_add_flags(&service, json_object_get(input, "options"), err) < 0 ||
	    subcommand_start(&service, "batch", NULL, false, err) < 0 ||
	    take_steps(&session, json_object_get(input, "steps"), err) < 0)
		return error_result(err);

	int code = subcommand_finish(&service, &errors);
	double duration_ms = clock_ms() - start;

	if (json_read_file(metrics_path, &metrics, err) < 0)
		return error_result(err);
	json_object_set_new(record, "result",
			    json_pack("{sO sI sO sO si so sI so}", "results", results, "duplicates", session.duplicates,
				      "snapshots", snapshots, "metrics", metrics, "exit_code", code, "duration_ms",
				      json_from_measure(duration_ms), "processes_seen",
				      (json_int_t)leftovers.process_count, "left_behind", leftovers_find(&leftovers)));
	return 0;
}

const struct action action_batch = {
	.schema = { "batch", input_fields, result_fields, .check = check },
	.component = "service",
	.perform = perform,
};
