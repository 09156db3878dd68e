/* sandproof completion: scripts for bash and zsh, from the same tables as --help. */
#include "base/text.h"
#include "cli/command.h"
#include "engine/gate/profile.h"
#include "language/language.h"
#include "report/record.h"
#include "target/target.h"

/* The command's flags, from all its tables, by number; NULL after the last. */
static const struct flag *flag_at(const struct command *command, size_t number)
{
	for (size_t table = 0; table < COUNT_OF(command->flags) && command->flags[table]; table++)
		for (const struct flag *flag = command->flags[table]; flag->name; flag++)
			if (number-- == 0)
				return flag;
	return NULL;
}

/* Likewise for the commands that users may type. */
static const struct command *command_at(size_t number)
{
	for (const struct command *const *command = command_table(); *command; command++)
		if ((*command)->summary && number-- == 0)
			return *command;
	return NULL;
}

/* The words that a flag's value may be, with spaces between them. The caller frees it. */
static char *choices_of(const struct flag *flag)
{
	AUTO_STRV struct strv words = { 0 };

	if (text_equal(flag->name, "target"))
		target_names(&words);
	if (text_equal(flag->name, "profile"))
		profile_names(&words);
	if (text_equal(flag->name, "category"))
		strv_extend(&words, (char *const *)suite_categories);
	if (text_equal(flag->name, "fail-on"))
		strv_extend(&words, (char *const *)suite_severities);
	for (const struct language *language = languages; text_equal(flag->name, "lang") && language->name; language++)
		strv_add(&words, language->name);
	return strv_join(&words, " ");
}

static void append_bash_command(struct buf *out, const struct command *command)
{
	buf_printf(out, "\t%s)\n\t\tcase $previous in\n", command->name);
	for (size_t i = 0; flag_at(command, i); i++) {
		const struct flag *flag = flag_at(command, i);
		AUTO_FREE char *choices = choices_of(flag);

		if (!flag->value)
			continue;
		buf_printf(out, "\t\t--%s", flag->name);
		if (flag->letter)
			buf_printf(out, " | -%c", flag->letter);
		buf_printf(out, ") words='%s' ;;\n", choices);
	}
	buf_puts(out, "\t\t*) [[ $current == -* ]] && words='");
	for (size_t i = 0; flag_at(command, i); i++)
		buf_printf(out, "--%s ", flag_at(command, i)->name);
	buf_puts(out, "--help' ;;\n\t\tesac\n\t\t;;\n");
}

static void append_bash(struct buf *out)
{
	buf_puts(out, "# shellcheck shell=bash\n_sandproof() {\n"
		      "\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
		      "\tcase ${COMP_WORDS[1]} in\n");
	for (size_t i = 0; command_at(i); i++)
		append_bash_command(out, command_at(i));
	buf_puts(out,
		 "\tesac\n\tif [ \"$COMP_CWORD\" -eq 1 ] || [ \"$previous\" = help ] || [ \"$previous\" = manual ]; "
		 "then\n\t\twords='");
	for (size_t i = 0; command_at(i); i++)
		buf_printf(out, "%s ", command_at(i)->name);
	buf_puts(out, "--help --version'\n\tfi\n\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
		      "complete -o default -F _sandproof sandproof\n");
}

/* Appends text for between single quotes, without the meaning that _arguments gives to brackets and colons. */
static void append_zsh_text(struct buf *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			buf_puts(out, "'\\'");
		else if (strchr("[]:\\", *text))
			buf_putc(out, '\\');
		buf_putc(out, *text);
	}
}

static void append_zsh_flag(struct buf *out, const struct flag *flag, const char *spelling)
{
	AUTO_FREE char *choices = choices_of(flag);

	buf_printf(out, "\t\t\t'*%s[", spelling);
	append_zsh_text(out, flag->help);
	buf_putc(out, ']');
	if (flag->value) {
		buf_putc(out, ':');
		append_zsh_text(out, flag->value);
		buf_putc(out, ':');
		if (*choices)
			buf_printf(out, "{compadd %s%s}", choices, strstr(flag->value, "FILE") ? "; _files" : "");
		else
			buf_puts(out, strstr(flag->value, "DIR") ? "_files -/" : "_files");
	}
	buf_puts(out, "' \\\n");
}

static void append_zsh_command(struct buf *out, const struct command *command)
{
	buf_printf(out, "\t%s)\n\t\t_arguments -S \\\n", command->name);
	for (size_t i = 0; flag_at(command, i); i++) {
		const struct flag *flag = flag_at(command, i);
		AUTO_FREE char *spelling = xasprintf("--%s%s", flag->name, flag->value ? "=" : "");

		append_zsh_flag(out, flag, spelling);
		if (flag->letter)
			append_zsh_flag(out, flag, (char[]){ '-', flag->letter, flag->value ? '+' : '\0', '\0' });
	}
	buf_puts(out, "\t\t\t'--help[show the flags and examples]' '*:file:_files'\n\t\t;;\n");
}

static void append_zsh(struct buf *out)
{
	buf_puts(out, "#compdef sandproof\n_sandproof() {\n\tlocal -a subcommands=(\n");
	for (size_t i = 0; command_at(i); i++) {
		buf_printf(out, "\t\t'%s:", command_at(i)->name);
		append_zsh_text(out, command_at(i)->summary);
		buf_puts(out, "'\n");
	}
	buf_puts(out, "\t)\n\tif ((CURRENT == 2)); then\n\t\t_describe command subcommands\n\t\treturn\n\tfi\n"
		      "\tshift words\n\t((CURRENT--))\n\tcase $words[1] in\n");
	for (size_t i = 0; command_at(i); i++)
		append_zsh_command(out, command_at(i));
	/* The script is either the body of a function that zsh loads from its fpath, or is sourced. */
	buf_puts(out, "\tesac\n}\nif [[ $funcstack[1] == _sandproof ]]; then\n\t_sandproof \"$@\"\nelse\n"
		      "\tcompdef _sandproof sandproof\nfi\n");
}

static int run_completion(const struct args *args)
{
	const char *shell = args->operands.count == 1 ? args->operands.items[0] : NULL;
	AUTO_BUF struct buf script = { 0 };

	if (text_equal(shell, "bash")) {
		append_bash(&script);
	} else if (text_equal(shell, "zsh")) {
		append_zsh(&script);
	} else {
		cli_say("name one shell: bash or zsh");
		return EXIT_USAGE;
	}
	cli_print(script.data);
	return EXIT_PASSED;
}

const struct command command_completion = {
	.name = "completion",
	.summary = "print the completion script for bash or zsh",
	.usage = "bash|zsh",
	.examples = "source <(sandproof completion bash)",
	.run = run_completion,
};
