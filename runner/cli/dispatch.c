/* From a command line to the command that it names, or to its help. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "config.h"

static void print_overview(void)
{
	cli_print("sandproof: does this code sandbox hold, and how do we know?\n\n"
		  "Usage: sandproof COMMAND [FLAGS]\n\n");
	for (const struct command *const *command = command_table(); *command; command++)
		if ((*command)->summary)
			cli_printf("  %-11s %s\n", (*command)->name, (*command)->summary);
	cli_print("\n'sandproof COMMAND --help' shows a command's flags and examples.\n"
		  "Exit codes: 0 passed, 1 failed, 2 bad usage or input, 3 could not be judged.\n");
}

static void print_lines(const char *prefix, const char *text)
{
	AUTO_STRV struct strv lines = { 0 };

	strv_split(&lines, text, "\n");
	for (size_t i = 0; i < lines.count; i++)
		cli_printf("%s%s\n", prefix, lines.items[i]);
}

static void print_flag(const struct flag *flag)
{
	AUTO_BUF struct buf label = { 0 };

	if (flag->letter)
		buf_printf(&label, "-%c, ", flag->letter);
	buf_printf(&label, "--%s %s", flag->name, flag->value ?: "");
	cli_printf("  %-26s %s\n", buf_text(&label), flag->help);
}

static void print_help(const struct command *command)
{
	AUTO_FREE char *prefix = xasprintf("  sandproof %s ", command->name);

	cli_printf("sandproof %s: %s\n\nUsage:\n", command->name, command->summary ?: "started by sandproof itself");
	print_lines(prefix, command->usage ?: "[FLAGS]");
	cli_print("\nFlags:\n");
	for (size_t table = 0; table < COUNT_OF(command->flags) && command->flags[table]; table++)
		for (const struct flag *flag = command->flags[table]; flag->name; flag++)
			print_flag(flag);
	if (command->examples) {
		cli_print("\nExamples:\n");
		print_lines("  ", command->examples);
	}
}

static int dispatch(const char *name, char *const *argv)
{
	__attribute__((cleanup(args_free))) struct args args = { 0 };
	AUTO_STRV struct strv names = { 0 };
	struct error err;

	for (const struct command *const *command = command_table(); *command; command++) {
		if ((*command)->summary)
			strv_add(&names, (*command)->name);
		if (!text_equal(name, (*command)->name))
			continue;
		if (args_parse(*command, argv, &args, &err) < 0) {
			if ((*command)->on_bad_flag && !args_has(&args, "help"))
				(*command)->on_bad_flag(&args);
			return cli_fail(&err, EXIT_USAGE);
		}
		if (!args_has(&args, "help"))
			return (*command)->run(&args);
		print_help(*command);
		return EXIT_PASSED;
	}
	text_unknown(&err, "command", name, (const char *const *)strv_array(&names));
	return cli_fail(&err, EXIT_USAGE);
}

static int run(char *const *argv)
{
	static const char *const help_words[] = { "help", "--help", "-h", NULL };

	if (text_equal(argv[0], "--version")) {
		cli_print("sandproof " SANDPROOF_VERSION "\n");
		return EXIT_PASSED;
	}
	if (argv[0] && !text_in(argv[0], help_words))
		return dispatch(argv[0], argv + 1);
	if (argv[0] && argv[1])
		return dispatch(argv[1], (char *const[]){ "--help", NULL });
	print_overview();
	return argv[0] ? EXIT_PASSED : EXIT_USAGE;
}

/* It must not allocate, so it cannot use cli_say. */
static void out_of_memory(void)
{
	static const char message[] = "sandproof: out of memory\n";

	_exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? EXIT_USAGE : EXIT_UNJUDGED);
}

/* A closed standard stream would otherwise be taken by the next descriptor that we open. */
static void fill_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

int cli_main(char *const *words)
{
	memory_on_exhaustion(out_of_memory);
	fill_standard_streams();
	/* A closed pipe or a limit on file size then fails a write, as a full disk does, instead of killing us. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* If our caller ignored it, our children would vanish before we could read their status. */
	signal(SIGCHLD, SIG_DFL);

	int code = run(words);
	if (!cli_output_error())
		return code;
	cli_say("cannot write to standard output: %s", strerror(cli_output_error()));
	return code == EXIT_PASSED ? EXIT_USAGE : code;
}
