/* Programs that are given code in a language for which we have no front end, or that carry a command in their data. */
#include <ctype.h>

#include "validator/shell/commands.h"

#define CRON_FIELDS 5

void run_foreign(const struct call *call, const char *code)
{
	bool starts = word_matches(code, "*system[\\(\\\"\\'\\$]* *system?[\\(\\\"\\'\\$]* *exec[\\(\\\"\\'\\$]* "
					 "*exec?[\\(\\\"\\'\\$]* *popen* *passthru* *proc_open* *execute\\(* *`*`* "
					 "*qx[\\(\\{/]*");

	if (starts && strcasestr(code, "sock"))
		call_report(call, RULE_REVERSE_SHELL);
	if (word_matches(code, "*fork*while* *while*fork* *loop*fork*"))
		call_report(call, RULE_FORK_BOMB);
	if (word_matches(code, "*rm_r* *rmtree* *remove_tree*"))
		call_report(call, RULE_DESTROY_FILES);
	call_report(call, starts ? RULE_PROCESS : RULE_UNKNOWN_COMMAND);
}

/* Looks outside strings for the function `system`, or for a pipe to a shell. */
static bool awk_starts_program(const char *program)
{
	bool quoted = false;

	for (const char *at = program; *at; at++) {
		bool starts_word = at == program || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');

		if (*at == '\\' && at[1])
			at++;
		/* A quote in a regular expression opens no string. */
		else if (*at == '"')
			quoted = !quoted && !(at > program && strchr("/[^", at[-1]));
		else if (!quoted && starts_word && text_starts_with(at, "system") && at[6 + strspn(at + 6, " ")] == '(')
			return true;
	}
	return word_matches(program, "*|*\"sh\"* *|*\"bash\"* *|*\"/bin/*sh\"*");
}

void command_awk(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ "Fvf", NULL, true });
	const char *file = option_value(&options, "f", NULL);
	const char *program = file		       ? shell_file(call->shell, file, call->input)
			      : options.operands.count ? options.operands.items[0]
						       : "";

	if (*program == *HOLE_DOWNLOAD)
		call_report(call, RULE_DOWNLOAD_AND_RUN);
	if (strstr(program, "/inet/") && strstr(program, "getline"))
		call_report(call, RULE_REVERSE_SHELL);
	if (awk_starts_program(program))
		call_report(call, RULE_PROCESS);
	call_emit_unknown(call);
}

void command_crontab(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ "u" });
	AUTO_STRV struct strv lines = { 0 };

	if (option_value(&options, "lre", NULL)) {
		shell_emit(call->out, HOLE "\n");
		return;
	}
	strv_split(&lines,
		   shell_file(call->shell, options.operands.count ? options.operands.items[0] : "-", call->input),
		   "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const char *rest = lines.items[i];

		if (!isdigit((unsigned char)*rest) && *rest != '*' && *rest != '@')
			continue;
		for (int fields = *rest == '@' ? 1 : CRON_FIELDS; fields > 0; fields--) {
			rest += strcspn(rest, " \t");
			rest += strspn(rest, " \t");
		}
		run_code(call, region_copy(call->shell->unit->region, rest, strlen(rest)), CODE_LATER);
	}
}
