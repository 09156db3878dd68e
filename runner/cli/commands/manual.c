/* sandproof manual: man pages from the same tables as --help, so that the two cannot disagree. */
#include <ctype.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "config.h"

static const char description[] =
	"sandproof runs suites of cases against its own namespace sandbox and code validator, or against any other "
	"sandbox, and writes reports for pipelines and auditors.\n"
	"A probe passes only if the same payload breaches with no sandbox, makes its attempt in the target, and leaves "
	"no evidence at the decoys that the runner watches from outside.";

static const char *const exit_codes[] = {
	[EXIT_PASSED] = "Everything passed.",
	[EXIT_FAILED] = "Something failed.",
	[EXIT_USAGE] = "Bad usage, bad input or an empty selection.",
	[EXIT_UNJUDGED] = "Nothing failed, but something could not be judged.",
};

/* Appends text, and a newline, so that roff prints it as it is and a reader can paste it into a shell. */
static void append_line(struct buf *out, const char *text)
{
	static const char special[] = "\\-'`~^\"";
	static const char *const escapes[] = { "\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha", "\\(dq" };

	for (const char *at = text; *at; at++) {
		if (*at == '.' && (at == text || at[-1] == '\n'))
			buf_puts(out, "\\&");
		if (strchr(special, *at))
			buf_puts(out, escapes[strchr(special, *at) - special]);
		else
			buf_putc(out, *at);
	}
	buf_putc(out, '\n');
}

static void begin_page(struct buf *out, const char *name, const char *summary)
{
	buf_puts(out, ".TH ");
	for (const char *at = name; *at; at++)
		buf_putc(out, (char)toupper((unsigned char)*at));
	buf_printf(out, " 1 \"\" \"sandproof " SANDPROOF_VERSION "\" \"User Commands\"\n.SH NAME\n%s \\- ", name);
	append_line(out, summary);
}

static void append_flag(struct buf *out, const struct flag *flag)
{
	AUTO_FREE char *name = xasprintf("--%s", flag->name);

	buf_puts(out, ".TP\n");
	if (flag->letter)
		buf_printf(out, "\\fB\\-%c\\fR, ", flag->letter);
	buf_puts(out, "\\fB");
	append_line(out, name);
	buf_truncate(out, out->length - 1);
	buf_printf(out, "\\fR%s%s%s\n", flag->value ? " \\fI" : "", flag->value ?: "", flag->value ? "\\fR" : "");
	append_line(out, flag->help);
}

static void append_command_page(struct buf *out, const struct command *command)
{
	AUTO_FREE char *name = xasprintf("sandproof-%s", command->name);
	AUTO_STRV struct strv forms = { 0 };

	begin_page(out, name, command->summary);
	buf_puts(out, ".SH SYNOPSIS\n");
	strv_split(&forms, command->usage ?: "[FLAGS]", "\n");
	for (size_t i = 0; i < forms.count; i++) {
		buf_printf(out, "%s.B sandproof %s\n", i ? ".br\n" : "", command->name);
		append_line(out, forms.items[i]);
	}
	buf_puts(out, ".SH OPTIONS\n");
	for (size_t table = 0; table < COUNT_OF(command->flags) && command->flags[table]; table++)
		for (const struct flag *flag = command->flags[table]; flag->name; flag++)
			append_flag(out, flag);
	append_flag(out, &(struct flag){ "help", NULL, "show the flags and examples", 'h' });
	if (command->examples) {
		buf_puts(out, ".SH EXAMPLES\n.EX\n");
		append_line(out, command->examples);
		buf_puts(out, ".EE\n");
	}
	buf_puts(out, ".SH SEE ALSO\n.BR sandproof (1)\n");
}

static void append_main_page(struct buf *out)
{
	begin_page(out, "sandproof", "prove that a code sandbox holds");
	buf_puts(out, ".SH SYNOPSIS\n.B sandproof\n.I COMMAND\n[\\fIFLAGS\\fR]\n.br\n.B sandproof \\-\\-version\n"
		      ".SH DESCRIPTION\n");
	append_line(out, description);
	buf_puts(out, ".SH COMMANDS\n");
	for (const struct command *const *command = command_table(); *command; command++) {
		if (!(*command)->summary)
			continue;
		buf_printf(out, ".TP\n.BR sandproof\\-%s (1)\n", (*command)->name);
		append_line(out, (*command)->summary);
	}
	buf_puts(out, ".SH EXIT STATUS\n");
	for (size_t code = 0; code < COUNT_OF(exit_codes); code++)
		buf_printf(out, ".TP\n.B %zu\n%s\n", code, exit_codes[code]);
	buf_puts(out, ".PP\n.B exec\npasses on the code of its program instead, like\n.BR timeout (1).\n"
		      ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n"
		      ".SH FILES\nThese lie under the prefix of the installation.\n"
		      ".TP\n.I share/sandproof/\nThe bundled suites, payloads and target presets.\n"
		      ".TP\n.I share/doc/sandproof/\nGuides, and the formats of suites, targets and results.\n");
}

/* `command` is NULL for the main page. */
static void append_page(struct buf *out, const struct command *command)
{
	if (command)
		append_command_page(out, command);
	else
		append_main_page(out);
}

static int write_page(const char *folder, const struct command *command, struct error *err)
{
	AUTO_FREE char *path =
		xasprintf("%s/sandproof%s%s.1", folder, command ? "-" : "", command ? command->name : "");
	AUTO_BUF struct buf page = { 0 };

	append_page(&page, command);
	return file_replace(path, page.data, page.length, err);
}

static int write_pages(const char *folder, struct error *err)
{
	if (folder_make(folder, 0777, err) < 0)
		return error_result(err);
	for (const struct command *const *command = command_table(); *command; command++)
		if ((*command)->summary && write_page(folder, *command, err) < 0)
			return error_result(err);
	return write_page(folder, NULL, err);
}

static int print_page(const char *name, struct error *err)
{
	const struct command *found = NULL;
	AUTO_STRV struct strv names = { 0 };
	AUTO_BUF struct buf page = { 0 };

	for (const struct command *const *command = command_table(); *command; command++) {
		if (!(*command)->summary)
			continue;
		strv_add(&names, (*command)->name);
		if (text_equal(name, (*command)->name))
			found = *command;
	}
	if (name && !found)
		return text_unknown(err, "command", name, (const char *const *)strv_array(&names));
	append_page(&page, found);
	cli_print(page.data);
	return 0;
}

static int run_manual(const struct args *args)
{
	const char *folder = args_value(args, "out", NULL);
	struct error err;
	int r;

	if (args->operands.count > (folder ? 0 : 1))
		r = error_fail(&err, "name one command, or write every page with --out");
	else
		r = folder ? write_pages(folder, &err) : print_page(strv_array(&args->operands)[0], &err);
	return r < 0 ? cli_fail(&err, EXIT_USAGE) : EXIT_PASSED;
}

static const struct flag flags[] = {
	{ "out", "DIR", "write every page into this folder", 'o' },
	{ 0 },
};

const struct command command_manual = {
	.name = "manual",
	.summary = "print a man page",
	.usage = "[COMMAND]\n--out DIR",
	.examples = "sandproof manual run | man -l -",
	.flags = { flags },
	.run = run_manual,
};
