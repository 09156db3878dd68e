/* The program's own streams and signals. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static int output_error;

void cli_say(const char *format, ...)
{
	AUTO_BUF struct buf line = { 0 };
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	buf_puts(&line, "sandproof: ");
	text_append_inert(&line, text, strlen(text));
	buf_putc(&line, '\n');
	fd_write_all(STDERR_FILENO, line.data, line.length);
}

int cli_fail(const struct error *err, int code)
{
	cli_say("%s", err->message);
	return code;
}

static void note_write(int r)
{
	if (r < 0 && !output_error)
		output_error = errno;
}

void cli_print(const char *text)
{
	note_write(fd_write_all(STDOUT_FILENO, text, strlen(text)));
}

void cli_printf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	note_write(vdprintf(STDOUT_FILENO, format, args));
	va_end(args);
}

void cli_print_json(const json_t *value)
{
	note_write(json_write_line(STDOUT_FILENO, value));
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

	int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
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
