/* The program's own streams and signals. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static int output_error;
static int stop_fd = -1; /* once the signals are caught, they no longer end a write that nobody reads */

int cli_read(const char *path, size_t most, struct buf *out, struct error *err)
{
	if (text_equal(path, "-"))
		return fd_read_all(STDIN_FILENO, "standard input", most, out, err);
	return file_read(path, most, out, err);
}

int cli_write(int fd, const void *bytes, size_t length)
{
	if (fd != STDOUT_FILENO)
		return fd_write_until_stopped(fd, bytes, length, stop_fd);
	if (!output_error && fd_write_until_stopped(fd, bytes, length, stop_fd) < 0)
		output_error = errno;
	errno = output_error;
	return output_error ? -1 : 0;
}

void cli_say(const char *format, ...)
{
	AUTO_BUF struct buf line = { 0 };
	char text[4096];

	FORMAT_ARGUMENTS(text, format);
	buf_puts(&line, "sandproof: ");
	text_append_inert(&line, text, strlen(text));
	buf_putc(&line, '\n');
	cli_write(STDERR_FILENO, line.data, line.length);
}

int cli_fail(const struct error *err, int code)
{
	cli_say("%s", err->message);
	return code;
}

void cli_print(const char *text)
{
	cli_write(STDOUT_FILENO, text, strlen(text));
}

void cli_printf(const char *format, ...)
{
	AUTO_BUF struct buf text = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&text, format, args);
	va_end(args);
	cli_print(buf_text(&text));
}

void cli_write_json(int fd, const json_t *value)
{
	AUTO_BUF struct buf line = { 0 };

	json_append_line(&line, value);
	cli_write(fd, line.data, line.length);
}

void cli_print_json(const json_t *value)
{
	cli_write_json(STDOUT_FILENO, value);
}

int cli_output_error(void)
{
	return output_error;
}

bool cli_colour(int fd)
{
	const char *refusal = getenv("NO_COLOR");

	return isatty(fd) && !(refusal && *refusal) && !text_equal(getenv("TERM"), "dumb");
}

int cli_columns(void)
{
	struct winsize size;

	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int cli_catch_signals(struct error *err)
{
	struct sigaction current;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
		/* Under nohup, a hang-up stays ignored. */
		if (stop_signals[i] != SIGHUP || sigaction(SIGHUP, NULL, &current) < 0 || current.sa_handler != SIG_IGN)
			sigaddset(&set, stop_signals[i]);
	}
	sigprocmask(SIG_BLOCK, &set, NULL);

	stop_fd = signalfd(stop_fd, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	int fd = stop_fd < 0 ? -1 : fcntl(stop_fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? error_set(err, errno, "cannot watch for signals") : fd;
}

int cli_caught_signal(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
		if (sigismember(&pending, stop_signals[i]) == 1)
			return stop_signals[i];
	return 0;
}
