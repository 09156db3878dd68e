#include "service/service.h"

#include <math.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "service/metrics.h"
#include "service/session_job.h"
#include "service/workers.h"

const struct field service_result_fields[] = {
	{ "id", FIELD_ANY, "the job's own, or else the number of its line" },
	FIELDS_FROM(execution_fields),
	FIELDS_FROM(grading_result_fields),
	FIELDS_FROM(session_result_fields),
	{ "line", FIELD_INT, "the number of a line that was invalid" },
	{ "cached", FIELD_BOOL, "whether it is the result of an earlier, identical job" },
	{ "worker", FIELD_INT, "from 1; null if no worker had it" },
	{ "latency_ms", FIELD_NUMBER, "from reading the job to its result" },
	{ 0 },
};

struct ticket {
	struct submission submission;
	json_t *closing; /* if it is no job, but a request to close its session: the answer so far */
	double received_ms;
	struct cache_key key;
	bool leading; /* it is in the service's list, and identical jobs wait for its result */
	LIST_ENTRY(ticket) among_leaders;
	STAILQ_HEAD(followers, ticket) followers;
	STAILQ_ENTRY(ticket) among_followers;
};

struct service {
	struct service_options options;
	service_deliver *deliver;
	void *context;
	struct workers *workers;
	struct buf setting; /* what the cache's keys hold besides the job */
	int stopped_fd, abort_fd;

	pthread_mutex_t lock; /* for all that follows */
	pthread_cond_t changed;
	struct metrics metrics;
	struct cache *cache;
	LIST_HEAD(, ticket) leaders;
	size_t unanswered, closings;
	double next_start_ms;
	bool stopping;
	json_t *fault; /* why the last job that was tried met a fault of the sandbox */
};

/*
 * A result as `{status, text}`, written out once for all the jobs that get it. Writing JSON would be most of the cost
 * of a hit, and the text takes a fraction of the memory of its tree.
 */
static json_t *serialise(json_t *result)
{
	json_auto_t *shared = json_copy(result);
	AUTO_BUF struct buf text = { 0 };

	json_object_del(shared, "warm");
	json_append(&text, shared, false);
	return json_pack("{sO so}", "status", json_object_get(result, "status"), "text",
			 json_stringn_nocheck(text.data, text.length));
}

/* How one job came by a result. */
struct provenance {
	bool cached, warm;
	size_t worker; /* from 1, or 0 for none */
};

static void hand_over(struct service *service, const struct buf *line)
{
	service->deliver(service->context, line);

	pthread_mutex_lock(&service->lock);
	if (--service->unanswered == 0)
		pthread_cond_broadcast(&service->changed);
	pthread_mutex_unlock(&service->lock);
}

static void answer(struct service *service, const json_t *id, double received_ms, const json_t *serialised,
		   struct provenance how)
{
	const json_t *text = json_object_get(serialised, "text");
	AUTO_BUF struct buf line = { 0 };

	buf_puts(&line, "{\"id\":");
	json_append(&line, id ?: json_null(), false);
	buf_putc(&line, ',');
	buf_append(&line, json_string_value(text) + 1, json_string_length(text) - 2); /* without its braces */
	buf_printf(&line, ",\"warm\":%s,\"cached\":%s,\"worker\":", how.warm ? "true" : "false",
		   how.cached ? "true" : "false");
	if (how.worker)
		buf_printf(&line, "%zu", how.worker);
	else
		buf_puts(&line, "null");

	double latency_ms = clock_ms() - received_ms;
	buf_printf(&line, ",\"latency_ms\":%.3f}\n", latency_ms);

	pthread_mutex_lock(&service->lock);
	metrics_answer(&service->metrics, json_get_text(serialised, "status", NULL), how.cached, latency_ms);
	pthread_mutex_unlock(&service->lock);
	hand_over(service, &line);
}

static void answer_ticket(struct service *service, struct ticket *ticket, const json_t *serialised,
			  struct provenance how)
{
	const struct executor_options *execution = &service->options.execution;

	if (how.cached && execution->audit) {
		json_auto_t *result = json_loads(json_get_text(serialised, "text", ""), JSON_ALLOW_NUL, NULL);

		audit_record(execution->audit,
			     &(struct audit_entry){ execution->source, ticket->submission.id, execution->target->name,
						    &ticket->submission.job, "cached", result });
	}
	answer(service, ticket->submission.id, ticket->received_ms, serialised, how);
	submission_free(&ticket->submission);
	free(ticket);
}

/* These four need the lock. */

static void leave_queue(struct service *service)
{
	service->metrics.queued--;
	pthread_cond_broadcast(&service->changed);
}

static void set_leading(struct service *service, struct ticket *ticket, bool leading)
{
	if (leading && !ticket->leading)
		LIST_INSERT_HEAD(&service->leaders, ticket, among_leaders);
	else if (!leading && ticket->leading)
		LIST_REMOVE(ticket, among_leaders);
	ticket->leading = leading;
}

static void enqueue(struct service *service, struct ticket *ticket, bool use_cache)
{
	service->metrics.queued++;
	for (struct ticket *leader = LIST_FIRST(&service->leaders); use_cache && leader;
	     leader = LIST_NEXT(leader, among_leaders)) {
		if (text_equal(leader->key.hex, ticket->key.hex)) {
			STAILQ_INSERT_TAIL(&leader->followers, ticket, among_followers);
			return;
		}
	}
	service->metrics.misses += use_cache;
	set_leading(service, ticket, use_cache);
	workers_add(service->workers, ticket->submission.session.name, ticket);
}

/* Leaves the ticket only those followers that may share its result. If none may, the first of them leads the rest. */
static void settle(struct service *service, struct ticket *ticket, json_t *serialised, bool shareable)
{
	int64_t bytes = (int64_t)json_string_length(json_object_get(serialised, "text"));
	struct ticket *heir = STAILQ_FIRST(&ticket->followers);

	if (shareable) {
		if (ticket->leading)
			cache_put(service->cache, &ticket->key, serialised, bytes, clock_ms());
		for (; heir; heir = STAILQ_NEXT(heir, among_followers))
			leave_queue(service);
	} else if (heir) {
		STAILQ_REMOVE_HEAD(&ticket->followers, among_followers);
		STAILQ_CONCAT(&heir->followers, &ticket->followers);
		service->metrics.misses++;
		set_leading(service, heir, ticket->leading);
		workers_add(service->workers, NULL, heir);
	}
	set_leading(service, ticket, false);
}

/* Waits for the rate limit, then marks the worker busy. Returns false if the service is stopping. */
static bool begin(struct service *service, size_t worker)
{
	pthread_mutex_lock(&service->lock);
	if (service->options.rate > 0) {
		double turn_ms = fmax(clock_ms(), service->next_start_ms);

		service->next_start_ms = turn_ms + 1e3 / service->options.rate;
		while (!service->stopping && clock_ms() < turn_ms) {
			pthread_mutex_unlock(&service->lock);
			fd_readable(service->stopped_fd, clock_timeout(turn_ms));
			pthread_mutex_lock(&service->lock);
		}
	}

	bool begun = !service->stopping;
	leave_queue(service);
	if (begun)
		metrics_begin(&service->metrics, worker);
	pthread_mutex_unlock(&service->lock);
	return begun;
}

static void close_session(struct service *service, struct ticket *ticket)
{
	json_auto_t *answer = ticket->closing;
	AUTO_BUF struct buf line = { 0 };
	bool closed = sessions_close(service->options.execution.sessions, ticket->submission.session.name);

	json_object_set_new(answer, "closed", json_boolean(closed));
	json_append_line(&line, answer);
	submission_free(&ticket->submission);
	free(ticket);

	pthread_mutex_lock(&service->lock);
	service->closings--;
	pthread_cond_broadcast(&service->changed);
	pthread_mutex_unlock(&service->lock);
	hand_over(service, &line);
}

static void run_job(struct service *service, struct executor *executor, size_t worker, struct ticket *ticket)
{
	struct exec_io io = EXEC_IO_INIT;
	bool begun = begin(service, worker);

	io.cancel_fd = service->abort_fd;

	json_auto_t *result = begun ? executor_run(executor, &ticket->submission, &io)
				    : execution_unrun("cancelled", "the service stopped before the job began");
	json_auto_t *serialised = serialise(result);
	bool faulty = text_equal(json_get_text(result, "status", NULL), "sandbox_error");

	pthread_mutex_lock(&service->lock);
	if (begun)
		metrics_end(&service->metrics, worker, result);
	json_decref(service->fault);
	service->fault = faulty ? json_incref(json_object_get(result, "error")) : NULL;
	settle(service, ticket, serialised, cache_admits(result));
	pthread_mutex_unlock(&service->lock);

	struct ticket *follower = STAILQ_FIRST(&ticket->followers);
	answer_ticket(
		service, ticket, serialised,
		(struct provenance){ .warm = json_get_bool(result, "warm", false), .worker = begun ? worker + 1 : 0 });
	for (struct ticket *next; follower; follower = next) {
		next = STAILQ_NEXT(follower, among_followers);
		answer_ticket(service, follower, serialised, (struct provenance){ .cached = true });
	}
}

static void work(void *context, struct executor *executor, size_t worker, void *item)
{
	struct ticket *ticket = item;

	if (ticket->closing)
		close_session(context, ticket);
	else
		run_job(context, executor, worker, ticket);
}

int service_open(const struct service_options *options, service_deliver *deliver, void *context,
		 struct service **service, struct error *err)
{
	__attribute__((cleanup(service_close))) struct service *made = xmalloc(sizeof *made);
	json_auto_t *setting = json_pack("[o b O?]", target_describe(options->execution.target),
					 options->execution.validate, options->execution.policy);

	*made = (struct service){ .options = *options,
				  .deliver = deliver,
				  .context = context,
				  .stopped_fd = eventfd(0, EFD_CLOEXEC),
				  .abort_fd = eventfd(0, EFD_CLOEXEC),
				  .lock = PTHREAD_MUTEX_INITIALIZER,
				  .changed = PTHREAD_COND_INITIALIZER,
				  .cache = cache_new(&options->cache_limits) };
	if (made->stopped_fd < 0 || made->abort_fd < 0)
		return error_set(err, errno, "cannot start the service");
	json_append(&made->setting, setting, false);
	metrics_init(&made->metrics, options->workers);
	made->options.execution.sessions = sessions_new(&options->sessions);
	if (workers_start(options->workers, &made->options.execution, work, made, &made->workers, err) < 0)
		return error_result(err);
	*service = TAKE(made);
	return 0;
}

void service_submit(struct service *service, struct submission *submission, bool use_cache, double received_ms)
{
	struct ticket *ticket = xcalloc(1, sizeof *ticket);
	json_auto_t *known = NULL;

	ticket->submission = TAKE_VALUE(*submission, (struct submission){ 0 });
	ticket->received_ms = received_ms;
	STAILQ_INIT(&ticket->followers);
	use_cache = use_cache && service->options.cache && !ticket->submission.session.name;
	if (use_cache)
		ticket->key = cache_key_of(&ticket->submission, buf_text(&service->setting));

	pthread_mutex_lock(&service->lock);
	for (;;) {
		known = use_cache ? cache_get(service->cache, &ticket->key, clock_ms()) : NULL;
		if (known || (size_t)service->metrics.queued < service->options.queue)
			break;
		pthread_cond_wait(&service->changed, &service->lock);
	}
	metrics_accept(&service->metrics, received_ms);
	service->unanswered++;
	if (!known)
		enqueue(service, ticket, use_cache);
	pthread_mutex_unlock(&service->lock);
	if (known)
		answer_ticket(service, ticket, known, (struct provenance){ .cached = true });
}

void service_close_session(struct service *service, const char *name, json_t *answer)
{
	struct ticket *ticket = xcalloc(1, sizeof *ticket);

	ticket->submission.session.name = xstrdup(name);
	ticket->closing = json_deep_copy(answer);
	pthread_mutex_lock(&service->lock);
	while (service->closings >= service->options.queue)
		pthread_cond_wait(&service->changed, &service->lock);
	service->closings++;
	service->unanswered++;
	pthread_mutex_unlock(&service->lock);
	workers_add(service->workers, name, ticket);
}

void service_reject(struct service *service, json_t *id, size_t line, const char *reason, double received_ms)
{
	json_auto_t *result = execution_unrun("invalid", reason);

	json_object_set_new(result, "line", json_integer((json_int_t)line));

	json_auto_t *serialised = serialise(result);
	pthread_mutex_lock(&service->lock);
	metrics_accept(&service->metrics, received_ms);
	service->unanswered++;
	pthread_mutex_unlock(&service->lock);
	answer(service, id, received_ms, serialised, (struct provenance){ 0 });
}

static json_t *describe_settings(const struct service_options *options)
{
	const struct executor_options *execution = &options->execution;

	return json_pack("{so sI sI so sb so so so}", "target", json_from_text(execution->target->name), "workers",
			 (json_int_t)options->workers, "queue", (json_int_t)options->queue, "rate",
			 options->rate > 0 ? json_real(options->rate) : json_null(), "validate", execution->validate,
			 "warm", json_from_strv(execution->keep_warm ?: &(struct strv){ 0 }), "grace_s",
			 json_from_measure(options->grace_s), "limits", limits_to_json(&execution->usual->limits));
}

json_t *service_metrics(struct service *service)
{
	pthread_mutex_lock(&service->lock);
	json_t *metrics = metrics_describe(&service->metrics), *cache = json_object_get(metrics, "cache");
	json_object_update_new(cache, cache_describe(service->cache, clock_ms()));
	pthread_mutex_unlock(&service->lock);

	json_object_set_new(cache, "enabled", json_boolean(service->options.cache));
	json_object_set_new(json_object_get(metrics, "pool"), "ready",
			    json_integer((json_int_t)workers_ready(service->workers)));
	json_object_set_new(metrics, "sessions", sessions_describe(service->options.execution.sessions));
	json_object_set_new(metrics, "settings", describe_settings(&service->options));
	return metrics;
}

json_t *service_health(struct service *service)
{
	struct error err;
	bool unlogged = audit_check(service->options.execution.audit, &err) < 0;

	pthread_mutex_lock(&service->lock);
	json_t *reason = unlogged ? json_from_text(err.message) : json_incref(service->fault);
	const char *status = reason ? "degraded" : "ok";
	json_t *health = json_pack("{ss so? sI sI sI sI}", "status", service->stopping ? "stopping" : status, "reason",
				   reason, "workers", (json_int_t)service->options.workers, "busy",
				   (json_int_t)service->metrics.busy, "queued", (json_int_t)service->metrics.queued,
				   "ready", (json_int_t)workers_ready(service->workers));
	pthread_mutex_unlock(&service->lock);
	return health;
}

int64_t service_clear_cache(struct service *service)
{
	pthread_mutex_lock(&service->lock);
	int64_t cleared = cache_clear(service->cache);
	while (!LIST_EMPTY(&service->leaders))
		set_leading(service, LIST_FIRST(&service->leaders), false);
	pthread_mutex_unlock(&service->lock);
	return cleared;
}

void service_stop(struct service *service)
{
	pthread_mutex_lock(&service->lock);
	service->stopping = true;
	pthread_mutex_unlock(&service->lock);
	workers_wind_down(service->workers);
	eventfd_write(service->stopped_fd, 1);
}

int service_stopped_fd(const struct service *service)
{
	return service->stopped_fd;
}

void service_abort(struct service *service)
{
	service_stop(service);
	eventfd_write(service->abort_fd, 1);
}

void service_drain(struct service *service)
{
	workers_wind_down(service->workers);
	pthread_mutex_lock(&service->lock);
	while (service->unanswered > 0)
		pthread_cond_wait(&service->changed, &service->lock);
	pthread_mutex_unlock(&service->lock);
}

void service_close(struct service **service)
{
	struct service *ending = TAKE(*service);

	if (!ending)
		return;
	if (ending->workers)
		service_drain(ending);
	sessions_free(&ending->options.execution.sessions);
	workers_finish(&ending->workers);
	cache_free(&ending->cache);
	metrics_free(&ending->metrics);
	buf_free(&ending->setting);
	json_decref(ending->fault);
	fd_close(&ending->stopped_fd);
	fd_close(&ending->abort_fd);
	free(ending);
}
