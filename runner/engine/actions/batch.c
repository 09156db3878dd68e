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

struct batch_input {
	const json_t *options, *steps;
};

/* A step that has none of `op`, `raw`, `wait`, `sleep` and `signal` is a job. All of it is borrowed. */
struct step {
	const json_t *whole;
	const char *id, *op, *signal;
	const json_t *raw, *wait, *sleep, *repeat;
	bool has_session;
};

/* Each is the flag of that name. */
static const struct field option_fields[] = {
	{ "workers", FIELD_INT, "jobs at once" },
	{ "queue", FIELD_INT, "jobs that may wait" },
	{ "rate", FIELD_NUMBER, "jobs begun each second" },
	{ "warm", FIELD_LIST, "languages to have waiting from the start", .item = &field_text },
	{ "fork", FIELD_BOOL, "fork each Python job from a running interpreter" },
	{ "preload", FIELD_LIST, "modules that this interpreter imports first", .item = &field_text },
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
	{ "id", FIELD_TEXT, "of a job or a request", INTO(step, id) },
	FIELDS_FROM(batch_job_fields),
	{ "repeat", FIELD_INT, "send the job this many times, as ID-1, ID-2 and so on", INTO(step, repeat) },
	{ "op", FIELD_CHOICE, "a request; its answer is awaited, and joins the snapshots", .choices = batch_ops,
	  INTO(step, op) },
	{ "raw", FIELD_TEXT, "a line to send as it is", INTO(step, raw) },
	{ "wait", FIELD_ANY, "for the results of these ids, or until the metrics satisfy this matcher",
	  INTO(step, wait) },
	{ "sleep", FIELD_DURATION, "do nothing for this long", INTO(step, sleep) },
	{ "signal", FIELD_CHOICE, "send this to the service", .choices = signal_names, INTO(step, signal) },
	{ 0 },
};

static const struct field input_fields[] = {
	{ "options", FIELD_MAP, "the service's flags", .fields = option_fields, INTO(batch_input, options) },
	{ "steps", FIELD_LIST, "in order", .required = true,
	  .item = &(const struct field){ "", FIELD_MAP, .fields = step_fields }, INTO(batch_input, steps) },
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

struct batch_client {
	struct subcommand *service;
	json_t *results, *snapshots;
	json_int_t duplicates;
	bool ended;
	struct leftovers *leftovers;
};

static struct step step_at(const json_t *steps, size_t position)
{
	struct step step = { .whole = json_array_get(steps, position) };

	members_read(step_fields, step.whole, &step);
	step.has_session = json_object_get(step.whole, "session");
	return step;
}

/* A `wait` that is a map is a matcher, which the table could not check for what it is. */
static int read_condition(const struct step *step, json_t **matcher, struct error *err)
{
	static const struct field condition[] = { { "wait", FIELD_MATCHER, .fields = metrics_fields }, { 0 } };
	json_auto_t *given = json_pack("{sO}", "wait", step->wait), *normal = NULL;

	if (schema_read_json(given, condition, &normal, err) < 0)
		return error_result(err);
	*matcher = json_incref(json_object_get(normal, "wait"));
	return 0;
}

static json_t *awaited_ids(const struct step *step)
{
	json_t *what = (json_t *)step->wait;

	return json_is_array(what) ? json_incref(what) : json_pack("[O*]", json_is_object(what) ? NULL : what);
}

static int check_step(const struct step *step, struct error *err)
{
	const char *alone = step->op	   ? "op"
			    : step->raw	   ? "raw"
			    : step->wait   ? "wait"
			    : step->sleep  ? "sleep"
			    : step->signal ? "signal"
					   : NULL;
	size_t most_keys = 1u + (step->op && step->id) + (step->op && step->has_session);
	json_int_t repeat = step->repeat ? json_integer_value(step->repeat) : 1;
	AUTO_SUBMISSION struct submission submission = { .job = JOB_INIT };
	json_auto_t *matcher = NULL;

	if (alone && json_object_size(step->whole) > most_keys)
		return error_fail(err, "'%s' is a step of its own", alone);
	if (alone)
		return json_is_object(step->wait) ? read_condition(step, &matcher, err) : 0;
	if (repeat < 1 || repeat > MOST_REPEATS)
		return error_fail(err, "repeat must be from 1 to %d", MOST_REPEATS);
	return submission_from_json(&submission, step->whole, err);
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
		const struct step step = step_at(steps, i);

		if (step.raw || (text_equal(step.id, key) && !step.op) ||
		    (step.repeat && text_starts_with(key, step.id ?: "job")))
			return true;
	}
	return false;
}

static int check(const json_t *normal, struct error *err)
{
	struct batch_input input = { 0 };

	members_read(input_fields, normal, &input);
	for (size_t i = 0; i < json_array_size(input.steps); i++) {
		const struct step step = step_at(input.steps, i);
		json_auto_t *ids = awaited_ids(&step);

		if (check_step(&step, err) < 0)
			return error_wrap(err, "step %zu", i + 1);
		for (size_t id = 0; id < json_array_size(ids); id++)
			if (!sent_before(input.steps, i, json_array_get(ids, id)))
				return error_fail(err, "step %zu waits for an id that no earlier job has", i + 1);
	}
	return 0;
}

/* Reads one line. A result is filed; the answer to a request is given to the caller, or dropped. */
static int take_line(struct batch_client *client, json_t **answer, struct error *err)
{
	json_auto_t *line = NULL;

	if (subcommand_receive(client->service, &line, err) < 0)
		return error_result(err);
	client->ended = !line;
	if (answer && json_object_get(line, "op"))
		*answer = json_incref(line);
	if (!line || json_object_get(line, "op"))
		return 0;

	const json_t *id = json_object_get(line, "id");
	AUTO_FREE char *key = json_is_null(id) ? xasprintf("line-%lld", json_get_int(line, "line", 0)) : key_of(id);
	client->duplicates += json_object_get(client->results, key) != NULL;
	json_object_set(client->results, key, line);
	return 0;
}

static int request(struct batch_client *client, const json_t *line, json_t **answer, struct error *err)
{
	if (subcommand_send(client->service, line, err) < 0)
		return error_result(err);
	while (!*answer && !client->ended)
		if (take_line(client, answer, err) < 0)
			return error_result(err);
	return *answer ? 0 : subcommand_blame(client->service, "the service ended before it answered", err);
}

static int await_result(struct batch_client *client, const json_t *id, struct error *err)
{
	AUTO_FREE char *key = key_of(id);

	while (!json_object_get(client->results, key) && !client->ended)
		if (take_line(client, NULL, err) < 0)
			return error_result(err);
	return client->ended ? subcommand_blame(client->service, "the service ended before an awaited result", err) : 0;
}

static int await_metrics(struct batch_client *client, const struct step *step, struct error *err)
{
	json_auto_t *ask = json_pack("{ss}", "op", "metrics"), *matcher = NULL;

	if (read_condition(step, &matcher, err) < 0)
		return error_result(err);
	for (double deadline = clock_ms() + WAIT_MS;;) {
		json_auto_t *metrics = NULL, *mismatches = json_array();
		AUTO_BUF struct buf text = { 0 };

		if (request(client, ask, &metrics, err) < 0)
			return error_result(err);
		if (matcher_matches(matcher, metrics, mismatches))
			return 0;
		json_append(&text, mismatches, false);
		if (clock_ms() > deadline)
			return error_fail(err, "the metrics never came to match: %s", text.data);
		if (http_pause(POLL_S, client->service->cancel_fd, err) < 0)
			return error_result(err);
	}
}

static int await(struct batch_client *client, const struct step *step, struct error *err)
{
	json_auto_t *ids = awaited_ids(step);

	for (size_t i = 0; i < json_array_size(ids); i++)
		if (await_result(client, json_array_get(ids, i), err) < 0)
			return error_result(err);
	return json_is_object(step->wait) ? await_metrics(client, step, err) : 0;
}

static int send_jobs(struct batch_client *client, const struct step *step, struct error *err)
{
	json_auto_t *job = json_deep_copy(step->whole);

	if (json_object_del(job, "repeat") < 0)
		return subcommand_send(client->service, job, err);
	for (json_int_t i = 1; i <= json_integer_value(step->repeat); i++) {
		json_object_set_new(job, "id", json_from_format("%s-%lld", step->id ?: "job", i));
		if (subcommand_send(client->service, job, err) < 0)
			return error_result(err);
	}
	return 0;
}

static int take_snapshot(struct batch_client *client, const struct step *step, struct error *err)
{
	__attribute__((cleanup(leftovers_free))) struct leftovers before = { 0 };
	bool closes = step->has_session;
	json_t *answer = NULL;

	if (closes)
		leftovers_note(&before, client->service->pid);
	if (request(client, step->whole, &answer, err) < 0)
		return error_result(err);
	if (closes)
		json_object_update_new(answer, json_pack("{sI so}", "processes_seen", (json_int_t)before.process_count,
							 "left_behind", leftovers_find(&before)));
	return json_array_append_new(client->snapshots, answer);
}

static int take_step(struct batch_client *client, const struct step *step, struct error *err)
{
	const json_t *raw = step->raw;

	if (raw)
		return subcommand_send_text(client->service, json_string_value(raw), json_string_length(raw), err);
	if (step->wait)
		return await(client, step, err);
	if (step->sleep)
		return http_pause(json_number_value(step->sleep), client->service->cancel_fd, err);
	if (step->op)
		return take_snapshot(client, step, err);
	if (!step->signal)
		return send_jobs(client, step, err);
	leftovers_note(client->leftovers, client->service->pid);
	kill(client->service->pid,
	     signal_numbers[(size_t)text_index(step->signal, signal_names, 0) % COUNT_OF(signal_numbers)]);
	return 0;
}

static int take_steps(struct batch_client *client, const json_t *steps, struct error *err)
{
	json_auto_t *ask = json_pack("{ss}", "op", "health"), *greeting = NULL;

	/* Only once it answers is it sure to have begun catching signals. */
	if (request(client, ask, &greeting, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(steps); i++) {
		const struct step step = step_at(steps, i);

		if (take_step(client, &step, err) < 0)
			return error_wrap(err, "step %zu", i + 1);
	}
	leftovers_note(client->leftovers, client->service->pid);
	subcommand_close_input(client->service);
	while (!client->ended)
		if (take_line(client, NULL, err) < 0)
			return error_result(err);
	return 0;
}

static int perform(const struct action_context *context, const struct test_case *test, json_t *record,
		   struct error *err)
{
	struct batch_input input = { 0 };
	__attribute__((cleanup(leftovers_free))) struct leftovers leftovers = { 0 };
	AUTO_SCRATCH struct scratch scratch = { 0 };
	AUTO_SUBCOMMAND struct subcommand service = SUBCOMMAND_INIT(context->cancel_fd);
	AUTO_BUF struct buf errors = { 0 };
	json_auto_t *results = json_object(), *snapshots = json_array(), *metrics = NULL;
	struct batch_client client = { &service, results, snapshots, .leftovers = &leftovers };

	members_read(input_fields, test->input, &input);
	if (scratch_make(&scratch, NULL, err) < 0)
		return error_result(err);

	AUTO_FREE char *metrics_path = xasprintf("%s/metrics.json", scratch.path);
	double start = clock_ms();

	strv_addf(&service.argv, "--metrics=%s", metrics_path);
	if (subcommand_add_flags(&service, input.options, err) < 0 ||
	    subcommand_start(&service, "batch", NULL, false, err) < 0 || take_steps(&client, input.steps, err) < 0)
		return error_result(err);

	int code = subcommand_finish(&service, &errors);
	double duration_ms = clock_ms() - start;

	if (json_read_file(metrics_path, &metrics, err) < 0)
		return error_result(err);
	json_object_set_new(record, "result",
			    json_pack("{sO sI sO sO si so sI so}", "results", results, "duplicates", client.duplicates,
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
