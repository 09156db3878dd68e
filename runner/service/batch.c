#include "service/batch.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/proxy/proxy.h"
#include "service/lines.h"
#include "service/metrics.h"
#include "service/session_job.h"

#define PUBLISH_EVERY_MS 5000

const struct field batch_job_fields[] = {
	FIELDS_FROM(submission_fields),
	FIELDS_FROM(grading_fields),
	{ "allow_hosts", FIELD_LIST, "hosts that it may reach, beside those of --allow-host", .item = &field_text },
	FIELDS_FROM(session_job_fields),
	{ "cache", FIELD_BOOL, "false keeps this job out of the cache" },
	{ 0 },
};

enum op {
	OP_METRICS,
	OP_HEALTH,
	OP_CLEAR_CACHE,
	OP_CLOSE_SESSION,
};

const char *const batch_ops[] = { [OP_METRICS] = "metrics",
				  [OP_HEALTH] = "health",
				  [OP_CLEAR_CACHE] = "clear_cache",
				  [OP_CLOSE_SESSION] = "close_session",
				  NULL };

static const struct field request_fields[] = {
	{ "op", FIELD_CHOICE, .required = true, .choices = batch_ops },
	FIELDS_FROM(session_job_fields),
	{ 0 },
};

struct batch {
	const struct batch_options *options;
	struct service *service;
	int done_fd;
	int late_fd; /* readable once the grace period is over */
	pthread_mutex_t output_lock, files_lock;
	struct error output_error, files_error; /* each under its lock; `code` is 0 while there is none */
};

static void deliver(void *context, const struct buf *line)
{
	struct batch *batch = context;

	pthread_mutex_lock(&batch->output_lock);
	if (!batch->output_error.code &&
	    fd_write_until_stopped(batch->options->out_fd, line->data, line->length, batch->late_fd) < 0) {
		error_record(&batch->output_error, errno, "cannot write the results");
		service_abort(batch->service);
	}
	pthread_mutex_unlock(&batch->output_lock);
}

static int write_files(const struct batch_options *options, const json_t *metrics, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	if (options->metrics_path && json_write_file(options->metrics_path, metrics, err) < 0)
		return error_result(err);
	if (!options->prometheus_path)
		return 0;
	metrics_to_prometheus(metrics, &text);
	return file_replace(options->prometheus_path, text.data, text.length, err);
}

/* Takes the metrics and brings the files up to date. Only the last attempt's failure counts. */
static json_t *publish(struct batch *batch)
{
	pthread_mutex_lock(&batch->files_lock);
	json_t *metrics = service_metrics(batch->service);
	batch->files_error.code = 0;
	write_files(batch->options, metrics, &batch->files_error);
	pthread_mutex_unlock(&batch->files_lock);
	return metrics;
}

/* A thread of its own, since the reader may be held up by a full queue. */
static void *watch(void *argument)
{
	struct batch *batch = argument;
	const struct batch_options *options = batch->options;
	struct pollfd events[] = { { batch->done_fd, POLLIN }, { options->stop_fd, POLLIN } };
	int period_ms = options->metrics_path || options->prometheus_path ? PUBLISH_EVERY_MS : -1;

	while (poll(events, COUNT_OF(events), period_ms) <= 0)
		json_decref(publish(batch));
	if (events[0].revents)
		return NULL;
	service_stop(batch->service);
	if (poll(events, 1, clock_timeout(clock_ms() + 1e3 * options->service.grace_s)) > 0)
		return NULL;
	eventfd_write(batch->late_fd, 1);
	service_abort(batch->service);
	return NULL;
}

static int take_request(struct batch *batch, const json_t *object, json_t *id, struct error *err)
{
	json_auto_t *request = NULL, *answer = NULL;
	AUTO_BUF struct buf line = { 0 };

	if (schema_read_json(object, request_fields, &request, err) < 0)
		return error_result(err);

	const char *op = json_get_text(request, "op", NULL);
	json_t *session = json_object_get(request, "session");

	if (!session == text_equal(op, batch_ops[OP_CLOSE_SESSION]))
		return error_fail(err, session ? "'session' does not go with this op" : "'session' is missing");
	if (session && session_check_name(session, err) < 0)
		return error_result(err);
	answer = json_pack("{ss sO* sO*}", "op", op, "id", id, "session", session);
	if (session) {
		service_close_session(batch->service, json_string_value(session), answer);
		return 0;
	}
	if (text_equal(op, batch_ops[OP_METRICS]))
		json_object_update_new(answer, publish(batch));
	else if (text_equal(op, batch_ops[OP_HEALTH]))
		json_object_update_new(answer, service_health(batch->service));
	else
		json_object_set_new(answer, "cleared", json_integer(service_clear_cache(batch->service)));
	json_append_line(&line, answer);
	deliver(batch, &line);
	return 0;
}

static int read_hosts(const struct batch *batch, const json_t *hosts, struct job *job, struct error *err)
{
	for (size_t i = 0; i < json_array_size(hosts); i++) {
		const json_t *host = json_array_get(hosts, i);

		if (strlen(json_string_value(host)) != json_string_length(host))
			return error_fail(err, "allow_hosts cannot hold a NUL character");
		if (hosts_add(&job->policy.allowed_hosts, json_string_value(host), err) < 0)
			return error_wrap(err, "allow_hosts");
	}
	if (proxy_needed(&job->policy) && !target_can(batch->options->service.execution.target, CAN_GRANT))
		return error_fail(err, "allow_hosts applies only to sandproof's own sandbox");
	if (proxy_needed(&job->policy) && job->network)
		return error_fail(err, "network opens every host, so it cannot go with allowed or denied hosts");
	return 0;
}

static int take_job(struct batch *batch, const json_t *object, json_t *id, double received_ms, struct error *err)
{
	const json_t *code = json_object_get(object, "code");
	AUTO_SUBMISSION struct submission submission;
	json_auto_t *normal = NULL;

	submission_init(&submission, batch->options->service.execution.usual);
	if (code && !json_is_string(code) && !json_is_null(code))
		return error_fail(err, "code must be a string");
	if (schema_read_json(object, batch_job_fields, &normal, err) < 0 ||
	    submission_from_json(&submission, normal, err) < 0 || tests_from_json(&submission.tests, normal, err) < 0 ||
	    read_hosts(batch, json_object_get(normal, "allow_hosts"), &submission.job, err) < 0 ||
	    session_job_from_json(&submission, normal, err) < 0)
		return error_result(err);
	if (!json_object_get(normal, "collect"))
		strv_extend(&submission.collect, strv_array(batch->options->collect));
	submission.id = json_incref(id);
	service_submit(batch->service, &submission, json_get_bool(normal, "cache", true), received_ms);
	return 0;
}

/* Sets `*id` as soon as it is known, so that a mistake can be answered under it. */
static int take_line(struct batch *batch, const char *line, size_t length, size_t number, json_t **id,
		     double received_ms, struct error *err)
{
	json_auto_t *object = NULL;

	if (lines_parse(line, length, &object, err) < 0)
		return error_result(err);
	if (!json_is_object(object))
		return error_fail(err, "a line must hold one JSON object%s",
				  json_is_array(object) ? ", not an array of them" : "");

	json_t *given = json_object_get(object, "id");
	if (given && !json_is_null(given) && !json_is_string(given) && !json_is_number(given))
		return error_fail(err, "id must be a string or a number");
	*id = json_is_null(given) ? NULL : json_incref(given);
	json_object_del(object, "id");
	if (json_object_get(object, "op"))
		return take_request(batch, object, *id, err);
	*id = *id ?: json_integer((json_int_t)number);
	return take_job(batch, object, *id, received_ms, err);
}

static int read_lines(struct batch *batch, struct error *err)
{
	AUTO_LINES struct lines lines = LINES_INIT(batch->options->in_fd, service_stopped_fd(batch->service));
	const char *line = NULL;
	size_t length = 0;
	int outcome;

	while ((outcome = lines_next(&lines, -1, &line, &length, err)) == LINE_READ || outcome == LINE_TOO_LONG) {
		double received_ms = clock_ms();
		json_auto_t *id = NULL;
		int r = outcome == LINE_READ
				? take_line(batch, line, length, lines.number, &id, received_ms, err)
				: error_fail(err, "the line is over the limit of %s", units_size(LINES_LONGEST).text);

		if (r < 0)
			service_reject(batch->service, id, lines.number, err->message, received_ms);
	}
	return outcome < 0 ? outcome : 0;
}

static int pass_on(const struct error *cause, struct error *err)
{
	if (!cause->code)
		return 0;
	*err = *cause;
	return error_result(err);
}

static int serve(struct batch *batch, json_t **metrics, struct error *err)
{
	pthread_t watcher;

	/* A file that cannot be written is better known now than after the last job. */
	json_decref(publish(batch));
	if (pass_on(&batch->files_error, err) < 0)
		return error_result(err);

	int r = pthread_create(&watcher, NULL, watch, batch);
	if (r != 0)
		return error_set(err, r, "cannot start the service");
	r = read_lines(batch, err);
	service_drain(batch->service);
	eventfd_write(batch->done_fd, 1);
	pthread_join(watcher, NULL);
	*metrics = publish(batch);
	if (r < 0 || pass_on(&batch->output_error, err) < 0)
		return error_result(err);
	return pass_on(&batch->files_error, err);
}

int batch_serve(const struct batch_options *options, json_t **metrics, struct error *err)
{
	AUTO_CLOSE int done_fd = eventfd(0, EFD_CLOEXEC);
	AUTO_CLOSE int late_fd = eventfd(0, EFD_CLOEXEC);
	struct batch batch = { .options = options,
			       .done_fd = done_fd,
			       .late_fd = late_fd,
			       .output_lock = PTHREAD_MUTEX_INITIALIZER,
			       .files_lock = PTHREAD_MUTEX_INITIALIZER };

	if (done_fd < 0 || late_fd < 0)
		return error_set(err, errno, "cannot start the service");
	if (service_open(&options->service, deliver, &batch, &batch.service, err) < 0)
		return error_result(err);

	int r = serve(&batch, metrics, err);
	service_close(&batch.service);
	return r;
}
