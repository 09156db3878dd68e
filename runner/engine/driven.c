#include "engine/driven.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "config/settings.h"

#define PATIENCE_MS (330 * 1e3) /* beyond the longest timeout that a job may usually have */
#define STOP_GRACE_MS 1000
#define BARE_FOLDER "/proc" /* where no .env or config.yml can lie */

int driven_add_file(struct driven *driven, const char *flag, const char *bytes, size_t length, struct error *err)
{
	AUTO_CLOSE int fd = driven->file_count < DRIVEN_MOST_FILES ? memfd_create(flag, MFD_CLOEXEC) : -1;

	if (fd < 0 || fd_write_all(fd, bytes, length) < 0)
		return error_set(err, errno, "cannot make a file for --%s", flag);
	strv_addf(&driven->argv, "--%s=/proc/self/fd/%d", flag, fd);
	driven->files[driven->file_count++] = TAKE_FD(fd);
	return 0;
}

static void add_flag(struct driven *driven, const char *key, const json_t *value)
{
	AUTO_FREE char *name = xstrdup(key);

	for (char *at = name; (at = strchr(at, '_'));)
		*at = '-';
	if (json_is_true(value))
		strv_addf(&driven->argv, "--%s", name);
	else if (json_is_string(value))
		strv_addf(&driven->argv, "--%s=%s", name, json_string_value(value));
	else if (json_is_number(value))
		strv_addf(&driven->argv, "--%s=%.15g", name, json_number_value(value));
	for (size_t i = 0; i < json_array_size(value); i++)
		add_flag(driven, key, json_array_get(value, i));
}

int driven_add_flags(struct driven *driven, const json_t *options, struct error *err)
{
	const json_t *policy = json_object_get(options, "policy");
	AUTO_BUF struct buf text = { 0 };
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)options, key, value)
		add_flag(driven, key, value);
	json_object_foreach (json_object_get(options, "limits"), key, value)
		add_flag(driven, key, value);
	if (!policy)
		return 0;
	json_append(&text, policy, true);
	return driven_add_file(driven, "policy", text.data, text.length, err);
}

static void plan_environment(const struct scripted_model *model, struct strv *env)
{
	for (char **variable = environ; *variable; variable++)
		if (!text_starts_with(*variable, "OPENAI_") &&
		    !text_starts_with(*variable, SETTINGS_CONFIG_VARIABLE "="))
			strv_add(env, *variable);
	if (!model)
		return;
	strv_addf(env, "OPENAI_BASE_URL=%s", scripted_model_url(model));
	strv_addf(env, "OPENAI_API_KEY=%s", scripted_model_key(model));
	strv_add(env, "OPENAI_MODEL=scripted");
}

/* Gives the command's end first. Returns -1 and sets errno. */
static int open_input(bool terminal, int ends[2])
{
	if (!terminal)
		return pipe2(ends, O_CLOEXEC);
	ends[1] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ends[1] >= 0 && unlockpt(ends[1]) == 0)
		ends[0] = ioctl(ends[1], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	return ends[0] < 0 ? -1 : 0;
}

int driven_start(struct driven *driven, const char *command, const struct scripted_model *model, bool terminal,
		 struct error *err)
{
	AUTO_STRV struct strv argv = { 0 }, env = { 0 };
	int input[2] = { -1, -1 }, output[2] = { -1, -1 };

	strv_add(&argv, paths_self());
	strv_add(&argv, command);
	strv_extend(&argv, strv_array(&driven->argv));
	plan_environment(model, &env);
	driven->errors_fd = memfd_create("stderr", MFD_CLOEXEC);

	bool opened = driven->errors_fd >= 0 && open_input(terminal, input) == 0 && pipe2(output, O_CLOEXEC) == 0;
	AUTO_CLOSE int its_input = input[0], its_output = output[1];

	driven->input_fd = input[1];
	driven->output.fd = output[0];
	driven->output.longest = GIB;
	driven->inbox = json_array();
	driven->pid = -1;
	if (!opened)
		return error_set(err, errno, "cannot start 'sandproof %s'", command);

	const struct spawn spawn = { argv.items,
				     .env = strv_array(&env),
				     .folder = BARE_FOLDER,
				     .stdio = { its_input, its_output, driven->errors_fd },
				     .kept = driven->files,
				     .kept_count = driven->file_count,
				     .dies_with_us = true };
	driven->pid = process_spawn(&spawn, err);
	if (driven->pid < 0)
		return error_result(err);
	fcntl(driven->input_fd, F_SETFL, O_NONBLOCK);
	return 0;
}

/* Moves one line, if there is one by the deadline, to the inbox. Returns an enum line_outcome. */
static int fetch(struct driven *driven, double deadline_ms, struct error *err)
{
	const char *line = NULL;
	size_t length = 0;
	json_t *message = NULL;
	int outcome = lines_next(&driven->output, deadline_ms, &line, &length, err);

	if (outcome == LINE_TOO_LONG)
		return error_fail(err, "the command wrote a line that is too long");
	if (outcome == LINE_END && !driven->output.ended)
		return error_set(err, ECANCELED, "the run was stopped");
	if (outcome == LINE_READ && json_parse(line, length, "the command's output", &message, err) < 0)
		return error_result(err);
	if (message)
		json_array_append_new(driven->inbox, message);
	return outcome;
}

int driven_send_text(struct driven *driven, const char *text, size_t length, struct error *err)
{
	AUTO_BUF struct buf line = { 0 };

	buf_append(&line, text, length);
	buf_putc(&line, '\n');
	for (size_t done = 0; done < line.length;) {
		struct pollfd events[] = { { driven->input_fd, POLLOUT },
					   { driven->output.fd, POLLIN },
					   { driven->cancel_fd, POLLIN } };
		ssize_t sent = write(driven->input_fd, line.data + done, line.length - done);

		if (sent < 0 && errno != EAGAIN)
			return 0;
		done += sent > 0 ? (size_t)sent : 0;
		/* It may read no more until we have taken its results. */
		if (sent < 0 && poll(events, COUNT_OF(events), PATIENCE_MS) == 0)
			return error_set(err, ETIMEDOUT, "the command stopped reading");
		if (sent < 0 && fetch(driven, clock_ms(), err) < 0)
			return error_result(err);
	}
	return 0;
}

int driven_send(struct driven *driven, const json_t *message, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	json_append(&text, message, false);
	return driven_send_text(driven, text.data, text.length, err);
}

int driven_receive(struct driven *driven, json_t **message, struct error *err)
{
	int outcome = json_array_size(driven->inbox) ? LINE_READ : fetch(driven, clock_ms() + PATIENCE_MS, err);

	if (outcome == LINE_LATE)
		return error_set(err, ETIMEDOUT, "the command gave no answer");
	if (outcome < 0)
		return outcome;
	*message = json_incref(json_array_get(driven->inbox, 0));
	json_array_remove(driven->inbox, 0);
	return 0;
}

void driven_close_input(struct driven *driven)
{
	fd_close(&driven->input_fd);
}

int driven_finish(struct driven *driven, struct buf *errors)
{
	int status = process_reap(TAKE_VALUE(driven->pid, 0));
	struct error ignored;

	lseek(driven->errors_fd, 0, SEEK_SET);
	fd_read_all(driven->errors_fd, "stderr", 16 * MIB, errors, &ignored);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int driven_blame(struct driven *driven, const char *what, struct error *err)
{
	AUTO_BUF struct buf errors = { 0 };
	int code = driven_finish(driven, &errors);

	return error_fail(err, "%s; it exited with %d: %.1000s", what, code, buf_text(&errors));
}

/* It is asked first, so that it removes its sandboxes. With its output closed, it does not wait for their jobs long. */
static void stop(pid_t pid)
{
	AUTO_CLOSE int ended_fd = process_watch(pid);

	kill(pid, SIGTERM);
	poll(&(struct pollfd){ ended_fd, POLLIN }, 1, STOP_GRACE_MS);
	kill(pid, SIGKILL);
	process_reap(pid);
}

void driven_free(struct driven *driven)
{
	driven_close_input(driven);
	fd_close(&driven->output.fd);
	if (driven->pid > 0)
		stop(driven->pid);
	for (size_t i = 0; i < driven->file_count; i++)
		fd_close(&driven->files[i]);
	fd_close(&driven->errors_fd);
	lines_free(&driven->output);
	strv_free(&driven->argv);
	json_decref(driven->inbox);
}
