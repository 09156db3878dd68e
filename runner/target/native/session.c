#include "target/session.h"

#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "sandbox/cgroup.h"
#include "sandbox/message.h"
#include "target/native/figures.h"
#include "target/native/native.h"

#define SHORTEST_PATIENCE_S 10
#define LONGEST_VALUE (64 * KIB)

struct session {
	struct sandbox *sandbox;
	int channel;
	unsigned long jobs;
	double starting_ms; /* charged to the first job */
};

bool session_takes_limit(enum limit limit)
{
	return limit == LIMIT_TIMEOUT || limit == LIMIT_OUTPUT ||
	       (limit == LIMIT_CPU_TIME && cgroup_has(cgroup_home(), CONTROLLER_CPU_USAGE));
}

static void add_to_code(struct job *job, const char *name, const char *bytes, size_t length)
{
	job->files = xreallocarray(job->files, job->file_count + 1, sizeof *job->files);
	job->files[job->file_count] = (struct job_file){ xstrdup(name), .in_code = true };
	buf_append(&job->files[job->file_count++].bytes, bytes, length);
}

static void make_driver_job(const struct job *first, struct job *job)
{
	const struct hook_file *driver = first->language->session;
	const struct figure_hook *figures = first->language->figures;

	job_inherit(job, first);
	job->language = first->language;
	job->name = xstrdup(driver->path);
	buf_append(&job->code, driver->bytes, driver->length);
	strv_extend(&job->env, strv_array(&first->env));
	add_to_code(job, "job", "", 0);
	add_to_code(job, "input", "", 0);
	add_to_code(job, "order", "", 0);
	if (figures)
		add_to_code(job, figures->file.path, figures->file.bytes, figures->file.length);
}

static int launch(struct session *session, const struct job *first, struct error *err)
{
	AUTO_JOB struct job job = JOB_INIT;
	AUTO_PLAN struct native_plan plan = { 0 };
	int ends[2];

	make_driver_job(first, &job);
	if (native_plan_make(&plan, &job, err) < 0)
		return error_result(err);
	if (message_pair(ends) < 0)
		return error_set(err, errno, "cannot make a channel to the sandbox");

	AUTO_CLOSE int far = ends[1];
	session->channel = ends[0];
	plan.spec.channel_fd = far;
	plan.spec.pausable = true;
	return sandbox_start(&plan.spec, &session->sandbox, err);
}

/* Returns where the value begins, with its space; or NULL if this is no reply to the job that ran. */
static const char *read_reply(const struct session *session, const struct buf *reply, int *exit_code)
{
	AUTO_FREE char *number = xasprintf("%lu ", session->jobs);
	char *end;

	if (!text_starts_with(buf_text(reply), number))
		return NULL;

	const char *digits = reply->data + strlen(number);
	unsigned long code = strtoul(digits, &end, 10);
	*exit_code = (int)code;
	return end > digits && code <= 255 && (*end == ' ' || end == reply->data + reply->length) ? end : NULL;
}

static void await_reply(struct session *session, const struct limits *limits, const struct exec_io *io,
			struct exec_result *result, struct session_value *value)
{
	AUTO_BUF struct buf reply = { 0 };
	size_t longest = (size_t)fmin(LONGEST_VALUE, limits->of[LIMIT_OUTPUT]);
	int exit_code = 0;

	if (!sandbox_take_turn(session->sandbox, limits, io, session->channel, &reply, result))
		return;

	const char *rest = read_reply(session, &reply, &exit_code);
	if (!rest) {
		sandbox_kill(session->sandbox);
		result->status = result->status == EXEC_OK ? EXEC_FAILED : result->status;
		result->exit_code = -1;
		result->signal = SIGKILL;
		result->error = xstrdup("the session was ended, since the job wrote to its interpreter's channel");
		return;
	}
	if (result->status == EXEC_OK)
		exec_result_set_exit(result, exit_code << 8);

	size_t length = reply.length - (size_t)(rest - reply.data);
	value->given = length > 0 && result->status != EXEC_TIMEOUT && result->status != EXEC_CPU_LIMIT;
	if (value->given) {
		result->truncated |= length - 1 > longest;
		buf_append(&value->text, rest + 1, length - 1 > longest ? longest : length - 1);
	}
}

struct session *session_start(const struct job *job, int cancel_fd, struct exec_result *result)
{
	__attribute__((cleanup(session_end))) struct session *session = xmalloc(sizeof *session);
	struct limits patient = job->limits;
	struct exec_io io = EXEC_IO_INIT;
	struct session_value value = { 0 };
	double start_ms = clock_ms();
	struct error err;

	*session = (struct session){ .channel = -1 };
	if (launch(session, job, &err) < 0) {
		exec_result_set_fault(result, &err);
		return NULL;
	}
	patient.of[LIMIT_TIMEOUT] = fmax(patient.of[LIMIT_TIMEOUT], SHORTEST_PATIENCE_S);
	patient.of[LIMIT_CPU_TIME] = 0;
	io.cancel_fd = cancel_fd;
	await_reply(session, &patient, &io, result, &value);
	buf_free(&value.text);
	if (!session_is_alive(session) || result->status != EXEC_OK) {
		result->status = result->status == EXEC_OK ? EXEC_FAILED : result->status;
		result->error = result->error ?: xstrdup("the session's interpreter did not start");
		return NULL;
	}
	exec_result_free(result);
	session->starting_ms = clock_ms() - start_ms;
	return TAKE(session);
}

static void add_words(struct buf *order, char kind, const struct strv *words)
{
	for (size_t i = 0; i < words->count; i++) {
		buf_putc(order, kind);
		buf_append(order, words->items[i], strlen(words->items[i]) + 1);
	}
}

static int put_job(struct session *session, const struct job *job, struct error *err)
{
	struct sandbox *sandbox = session->sandbox;
	AUTO_BUF struct buf order = { 0 };

	for (size_t i = 0; i < job->file_count; i++) {
		const struct job_file *file = &job->files[i];

		if (sandbox_put_file(sandbox, file->name, &file->bytes, file->executable ? 0755 : 0644, err) < 0)
			return error_result(err);
	}
	buf_printf(&order, "%lu%c", session->jobs + 1, '\0');
	add_words(&order, 'A', &job->args);
	add_words(&order, 'E', &job->env);
	if (sandbox_fill_file(sandbox, "job", buf_text(&job->code), job->code.length, err) < 0 ||
	    sandbox_fill_file(sandbox, "input", buf_text(&job->input), job->input.length, err) < 0)
		return error_result(err);
	return sandbox_fill_file(sandbox, "order", order.data, order.length, err);
}

int session_run(struct session *session, const struct job *job, const struct exec_io *io, struct exec_result *result,
		struct session_value *value, struct error *err)
{
	double start_ms = clock_ms();

	if (put_job(session, job, err) < 0)
		return error_result(err);

	double create_ms = clock_ms() - start_ms + TAKE_VALUE(session->starting_ms, 0);
	session->jobs++;
	/* If the driver is not listening, the job's timeout will show it. */
	send(session->channel, "\n", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
	await_reply(session, &job->limits, io, result, value);
	result->create_ms = create_ms;
	figures_take(session_work_fd(session), result);
	return 0;
}

bool session_is_alive(const struct session *session)
{
	return sandbox_is_paused(session->sandbox);
}

int session_work_fd(const struct session *session)
{
	return sandbox_work_fd(session->sandbox);
}

void session_end(struct session **session)
{
	if (!*session)
		return;
	sandbox_destroy((*session)->sandbox, NULL);
	fd_close(&(*session)->channel);
	free(TAKE(*session));
}
