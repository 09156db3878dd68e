/* The lifecycle on a service, whose sandbox costs money and so must be removed whatever happens. */
#include <unistd.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "target/cloud/ops.h"
#include "target/cloud/signals.h"

#define LARGEST_INPUT (256 * MIB)
#define LIFETIME_MARGIN_S 120
#define SWEEP_PAUSE_S 0.5
#define SWEEPS 3

/* An instance's state. */
struct guarded {
	struct signal_guard guard;
	struct remote remote;
};

#define AUTO_REMOTE __attribute__((cleanup(remote_end)))

static int remote_begin(struct remote *remote, struct target *target, int cancel_fd, struct error *err)
{
	struct account *account = target->state;

	remote->account = account;
	remote->cancel_fd = cancel_fd;
	remote->details = json_object();
	remote->session = http_session_new();
	if (random_hex(remote->run, sizeof remote->run, err) < 0)
		return error_result(err);
	return account->ops->attach ? account->ops->attach(remote, err) : 0;
}

static void remote_end(struct remote *remote)
{
	if (remote->account && remote->account->ops->detach)
		remote->account->ops->detach(remote);
	http_session_free(&remote->session);
	json_decref(remote->details);
	free(remote->id);
}

json_t *remote_labels(const struct remote *remote)
{
	return json_pack("{ss ss}", LABEL_OURS, "1", LABEL_RUN, remote->run);
}

int remote_backstop_s(const struct remote *remote)
{
	return (int)remote->job->limits.of[LIMIT_TIMEOUT] + 1 + BACKSTOP_S;
}

int remote_lifetime_s(const struct remote *remote)
{
	return remote_backstop_s(remote) + LIFETIME_MARGIN_S;
}

double remote_wait_s(const struct remote *remote)
{
	double patience = remote->account->patience_s;

	return remote->job->limits.of[LIMIT_TIMEOUT] + (patience < 3 * BACKSTOP_S ? patience : 3 * BACKSTOP_S);
}

int remote_sweep(struct remote *remote, struct error *err)
{
	const struct provider_ops *ops = remote->account->ops;
	json_auto_t *found = json_array();

	if (ops->list(remote, LABEL_RUN, remote->run, found, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < json_array_size(found); i++)
		if (ops->destroy(remote, json_get_text(json_array_get(found, i), "id", ""), err) < 0)
			return error_result(err);
	return (int)json_array_size(found);
}

/* Services echo what they were sent, so nothing of theirs leaves this file with a secret in it. */
static int blame(const struct target *target, struct error *err)
{
	secret_redact_error(err);
	return error_wrap(err, "%s", target->name);
}

/* Gives the time if it was done now, and otherwise -1. */
static int warm_up_once(struct remote *remote, double *took_ms, struct error *err)
{
	struct account *account = remote->account;
	int r = 0;

	*took_ms = -1;
	pthread_mutex_lock(&account->warm_lock);
	if (!account->warm && account->ops->warm_up) {
		double start = clock_ms();

		r = account->ops->warm_up(remote, err);
		account->warm = r == 0;
		*took_ms = account->warm_up_ms = r == 0 ? clock_ms() - start : -1;
	}
	pthread_mutex_unlock(&account->warm_lock);
	return r;
}

int provider_warm_up(struct target *target, int cancel_fd, double *took_ms, struct error *err)
{
	AUTO_REMOTE struct remote remote = { 0 };

	*took_ms = -1;
	if (!target_can(target, CAN_LIST))
		return 0;
	if (remote_begin(&remote, target, cancel_fd, err) < 0 || warm_up_once(&remote, took_ms, err) < 0)
		return blame(target, err);
	*took_ms = remote.account->warm_up_ms;
	return 0;
}

int provider_list(struct target *target, int cancel_fd, json_t **sandboxes, struct error *err)
{
	AUTO_REMOTE struct remote remote = { 0 };
	json_auto_t *found = json_array();

	if (remote_begin(&remote, target, cancel_fd, err) < 0 ||
	    remote.account->ops->list(&remote, LABEL_OURS, "1", found, err) < 0)
		return blame(target, err);
	*sandboxes = TAKE(found);
	return 0;
}

int provider_remove(struct target *target, const char *id, struct error *err)
{
	AUTO_REMOTE struct remote remote = { 0 };

	if (remote_begin(&remote, target, -1, err) < 0 || remote.account->ops->destroy(&remote, id, err) < 0)
		return blame(target, err);
	return 0;
}

/*
 * Input travels with the program, so it is gathered first: to its end, or for as long as the program could have waited
 * for it. A terminal gives none.
 */
static int gather_input(struct remote *remote, const struct exec_io *io, struct buf *input, struct error *err)
{
	double timeout_s = remote->job->limits.of[LIMIT_TIMEOUT], deadline = clock_ms() + timeout_s * 1e3;
	struct pollfd entries[] = { { io->input_fd, POLLIN }, { remote->cancel_fd, POLLIN } };
	char piece[1 << 16];

	buf_append(input, io->input ?: "", io->input_length);
	if (io->input_fd < 0 || isatty(io->input_fd))
		return 0;
	while (input->length <= LARGEST_INPUT) {
		remote->input_open =
			poll(entries, COUNT_OF(entries), clock_timeout(deadline)) == 0 || clock_ms() > deadline;
		if (remote->input_open && remote->whole)
			return error_fail(err, "standard input did not end within %s: close it, as with </dev/null",
					  units_duration(timeout_s).text);
		if (remote->input_open)
			return 0;
		if (http_pause(0, remote->cancel_fd, err) < 0)
			return error_result(err);

		ssize_t length = entries[0].revents ? read(io->input_fd, piece, sizeof piece) : -1;
		if (length > 0)
			buf_append(input, piece, (size_t)length);
		else if (length == 0 || (entries[0].revents && errno != EAGAIN && errno != EINTR))
			return 0;
	}
	return error_fail(err, "standard input is longer than %s", units_size(LARGEST_INPUT).text);
}

static int check_variables(const struct account *account, const struct job *job, struct error *err)
{
	for (size_t i = 0; i < job->env.count; i++) {
		AUTO_FREE char *name = xstrndup(job->env.items[i], strcspn(job->env.items[i], "="));

		if (strv_contains(&account->withheld, name))
			return error_fail(err,
					  "a file in the working directory chose this endpoint, but %s comes from "
					  "the environment: set both in the same place",
					  name);
	}
	return 0;
}

/* All that can fail at no cost comes before the sandbox is made. */
static int execute(struct remote *remote, const struct exec_io *io, struct exec_result *result, struct error *err)
{
	const struct provider_ops *ops = remote->account->ops;
	AUTO_BUF struct buf input = { 0 }, script = { 0 };
	AUTO_FREE char *path = xasprintf("/tmp/sandproof-%s%.0u.sh", remote->run, remote->scripts++);
	AUTO_FREE char *command = xasprintf("bash %s </dev/null", path);

	if (check_variables(remote->account, remote->job, err) < 0 || gather_input(remote, io, &input, err) < 0 ||
	    (!remote->whole && script_write(remote, &input, &script, err) < 0) ||
	    warm_up_once(remote, &result->warm_up_ms, err) < 0)
		return error_result(err);
	if (remote->whole)
		json_set_bytes(remote->details, "stdin", buf_text(&input), input.length);
	/* The warm-up's retries are not this job's. */
	remote->retries = 0;

	double start = clock_ms();
	if ((!remote->id && ops->create(remote, err) < 0) ||
	    (!remote->whole && ops->upload(remote, path, &script, err) < 0))
		return error_result(err);
	result->create_ms = clock_ms() - start;

	__attribute__((cleanup(transcript_free))) struct transcript *transcript = transcript_new(remote, io, result);
	start = clock_ms();
	if (ops->execute(remote, remote->whole ? NULL : command, transcript, err) < 0)
		return error_result(err);
	result->run_ms = clock_ms() - start;
	return 0;
}

static int clean_up(struct remote *remote, struct exec_result *result, struct error *err)
{
	double start = clock_ms();

	/* Removing the sandbox must not be cancelled, least of all by the signal that ended the run. */
	remote->cancel_fd = -1;
	if (remote->id && remote->account->ops->destroy(remote, remote->id, err) < 0)
		return error_wrap(err, "the sandbox %s is still there", remote->id);
	if (remote->id)
		result->cleanup_ms = clock_ms() - start;
	/* Lists lag behind creates, so an empty one is asked again. */
	for (int sweep = 0, removed = 0; remote->doubtful && !removed && sweep < SWEEPS; sweep++) {
		http_pause(sweep * SWEEP_PAUSE_S, -1, err);
		removed = remote_sweep(remote, err);
		if (removed < 0)
			return error_wrap(err, "a sandbox may still be there");
	}
	return 0;
}

int provider_create(struct instance *instance, const struct job *job, int cancel_fd, struct error *err)
{
	struct target *target = instance->target;

	/* Running the job without them would silently give less than was asked for. */
	if (job->require_cgroup || job->shown.count || job->shared.count || !sandbox_policy_is_empty(&job->policy))
		return error_fail(err, "%s cannot promise a cgroup, or show this machine's files", target->name);

	struct guarded *state = instance->state = xmalloc(sizeof *state);
	*state = (struct guarded){ SIGNAL_GUARD_INIT, { .job = job } };
	if (signal_guard_begin(&state->guard, cancel_fd, err) < 0 ||
	    remote_begin(&state->remote, target, state->guard.cancel_fd, err) < 0)
		return blame(target, err);
	return 0;
}

int provider_run(struct instance *instance, const struct job *job, const struct exec_io *io, struct exec_result *result,
		 struct error *err)
{
	struct remote *remote = &((struct guarded *)instance->state)->remote;

	remote->job = job;
	int r = execute(remote, io, result, err);
	remote->job = NULL;
	result->retries = remote->retries;
	return r < 0 ? blame(instance->target, err) : 0;
}

int provider_destroy(struct instance *instance, struct exec_result *result, struct error *err)
{
	AUTO_FREE struct guarded *state = instance->state;
	const struct target *target = instance->target;
	struct error leak;
	int r = clean_up(&state->remote, result, &leak);

	result->retries = state->remote.retries;
	remote_end(&state->remote);
	signal_guard_end(&state->guard);
	if (r == 0)
		return 0;
	error_record(err, 0, "%s; 'sandproof providers clean %s' removes it", leak.message,
		     target->definition.file ?: target->name);
	return blame(target, err);
}
