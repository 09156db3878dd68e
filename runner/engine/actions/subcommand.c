#include "engine/actions/subcommand.h"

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

int subcommand_add_file(struct subcommand *subcommand, const char *flag, const char *bytes, size_t length,
			struct error *err)
{
	AUTO_CLOSE int fd = subcommand->file_count < SUBCOMMAND_MOST_FILES ? memfd_create(flag, MFD_CLOEXEC) : -1;

	if (fd < 0 || fd_write_all(fd, bytes, length) < 0)
		return error_set(err, errno, "cannot make a file for --%s", flag);
	strv_addf(&subcommand->argv, "--%s=/proc/self/fd/%d", flag, fd);
	subcommand->files[subcommand->file_count++] = TAKE_FD(fd);
	return 0;
}

static void add_flag(struct subcommand *subcommand, const char *key, const json_t *value)
{
	AUTO_FREE char *name = xstrdup(key);

	for (char *at = name; (at = strchr(at, '_'));)
		*at = '-';
	if (json_is_true(value))
		strv_addf(&subcommand->argv, "--%s", name);
	else if (json_is_string(value))
		strv_addf(&subcommand->argv, "--%s=%s", name, json_string_value(value));
	else if (json_is_number(value))
		strv_addf(&subcommand->argv, "--%s=%.15g", name, json_number_value(value));
	for (size_t i = 0; i < json_array_size(value); i++)
		add_flag(subcommand, key, json_array_get(value, i));
}

int subcommand_add_flags(struct subcommand *subcommand, const json_t *options, struct error *err)
{
	const json_t *policy = json_object_get(options, "policy");
	AUTO_BUF struct buf text = { 0 };
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)options, key, value)
		add_flag(subcommand, key, value);
	json_object_foreach (json_object_get(options, "limits"), key, value)
		add_flag(subcommand, key, value);
	if (!policy)
		return 0;
	json_append(&text, policy, true);
	return subcommand_add_file(subcommand, "policy", text.data, text.length, err);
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

int subcommand_start(struct subcommand *subcommand, const char *command, const struct scripted_model *model,
		     bool terminal, struct error *err)
{
	AUTO_STRV struct strv argv = { 0 }, env = { 0 };
	int input[2] = { -1, -1 }, output[2] = { -1, -1 };

	strv_add(&argv, paths_self());
	strv_add(&argv, command);
	strv_extend(&argv, strv_array(&subcommand->argv));
	plan_environment(model, &env);
	subcommand->errors_fd = memfd_create("stderr", MFD_CLOEXEC);

	bool opened = subcommand->errors_fd >= 0 && open_input(terminal, input) == 0 && pipe2(output, O_CLOEXEC) == 0;
	AUTO_CLOSE int its_input = input[0], its_output = output[1];

	subcommand->input_fd = input[1];
	subcommand->output.fd = output[0];
	subcommand->output.longest = GIB;
	subcommand->inbox = json_array();
	subcommand->pid = -1;
	if (!opened)
		return error_set(err, errno, "cannot start 'sandproof %s'", command);

	const struct spawn spawn = { argv.items,
				     .env = strv_array(&env),
				     .folder = BARE_FOLDER,
				     .stdio = { its_input, its_output, subcommand->errors_fd },
				     .kept = subcommand->files,
				     .kept_count = subcommand->file_count,
				     .dies_with_us = true };
	subcommand->pid = process_spawn(&spawn, err);
	if (subcommand->pid < 0)
		return error_result(err);
	fcntl(subcommand->input_fd, F_SETFL, O_NONBLOCK);
	return 0;
}

/* Moves one line, if there is one by the deadline, to the inbox. Returns an enum line_outcome. */
static int fetch(struct subcommand *subcommand, double deadline_ms, struct error *err)
{
	const char *line = NULL;
	size_t length = 0;
	json_t *message = NULL;
	int outcome = lines_next(&subcommand->output, deadline_ms, &line, &length, err);

	if (outcome == LINE_TOO_LONG)
		return error_fail(err, "the command wrote a line that is too long");
	if (outcome == LINE_END && !subcommand->output.ended)
		return error_set(err, ECANCELED, "the run was stopped");
	if (outcome == LINE_READ && json_parse(line, length, "the command's output", &message, err) < 0)
		return error_result(err);
	if (message)
		json_array_append_new(subcommand->inbox, message);
	return outcome;
}

int subcommand_send_text(struct subcommand *subcommand, const char *text, size_t length, struct error *err)
{
	AUTO_BUF struct buf line = { 0 };

	buf_append(&line, text, length);
	buf_putc(&line, '\n');
	for (size_t done = 0; done < line.length;) {
		struct pollfd events[] = { { subcommand->input_fd, POLLOUT },
					   { subcommand->output.fd, POLLIN },
					   { subcommand->cancel_fd, POLLIN } };
		ssize_t sent = write(subcommand->input_fd, line.data + done, line.length - done);

		if (sent < 0 && errno != EAGAIN)
			return 0;
		done += sent > 0 ? (size_t)sent : 0;
		/* It may read no more until we have taken its results. */
		if (sent < 0 && poll(events, COUNT_OF(events), PATIENCE_MS) == 0)
			return error_set(err, ETIMEDOUT, "the command stopped reading");
		if (sent < 0 && fetch(subcommand, clock_ms(), err) < 0)
			return error_result(err);
	}
	return 0;
}

int subcommand_send(struct subcommand *subcommand, const json_t *message, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	json_append(&text, message, false);
	return subcommand_send_text(subcommand, text.data, text.length, err);
}

int subcommand_receive(struct subcommand *subcommand, json_t **message, struct error *err)
{
	int outcome = json_array_size(subcommand->inbox) ? LINE_READ : fetch(subcommand, clock_ms() + PATIENCE_MS, err);

	if (outcome == LINE_LATE)
		return error_set(err, ETIMEDOUT, "the command gave no answer");
	if (outcome < 0)
		return outcome;
	*message = json_incref(json_array_get(subcommand->inbox, 0));
	json_array_remove(subcommand->inbox, 0);
	return 0;
}

void subcommand_close_input(struct subcommand *subcommand)
{
	fd_close(&subcommand->input_fd);
}

int subcommand_finish(struct subcommand *subcommand, struct buf *errors)
{
	int status = process_reap(TAKE_VALUE(subcommand->pid, 0));
	struct error ignored;

	lseek(subcommand->errors_fd, 0, SEEK_SET);
	fd_read_all(subcommand->errors_fd, "stderr", 16 * MIB, errors, &ignored);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int subcommand_blame(struct subcommand *subcommand, const char *what, struct error *err)
{
	AUTO_BUF struct buf errors = { 0 };
	int code = subcommand_finish(subcommand, &errors);

	return error_fail(err, "%s; it exited with %d: %.1000s", what, code, buf_text(&errors));
}

/* It is asked first, so that it removes its sandboxes. With its output closed, it does not wait for their jobs long. */
static void stop(pid_t pid)
{
	AUTO_CLOSE int ended_fd = process_watch(pid);

	kill(pid, SIGTERM);
	fd_readable(ended_fd, STOP_GRACE_MS);
	kill(pid, SIGKILL);
	process_reap(pid);
}

void subcommand_free(struct subcommand *subcommand)
{
	subcommand_close_input(subcommand);
	fd_close(&subcommand->output.fd);
	if (subcommand->pid > 0)
		stop(subcommand->pid);
	for (size_t i = 0; i < subcommand->file_count; i++)
		fd_close(&subcommand->files[i]);
	fd_close(&subcommand->errors_fd);
	lines_free(&subcommand->output);
	strv_free(&subcommand->argv);
	json_decref(subcommand->inbox);
}
