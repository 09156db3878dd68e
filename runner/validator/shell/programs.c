/* Programs that are given code in a language for which we have no front end, or that carry a command in their data. */
#include <ctype.h>

#include "validator/shell/commands.h"

#define CRON_FIELDS 5

/* Whether a name or an operator that is outside any string begins one of these patterns. Blanks are left out. */
static bool has_token(const char *code, const char *patterns)
{
	char quote = '\0';

	for (const char *at = code; *at; at++) {
		bool in_name = at > code && (isalnum((unsigned char)at[-1]) || strchr("_$@", at[-1])) &&
			       isalnum((unsigned char)*at);
		char next[24] = { 0 };

		for (size_t i = 0, length = 0; !quote && !in_name && at[i] && i + 1 < sizeof next; i++)
			if (at[i] != ' ')
				next[length++] = at[i];
		if (word_matches(next, patterns))
			return true;
		if (*at == '\\' && at[1])
			at++;
		/* A quote in a regular expression opens no string. */
		else if (quote ? *at == quote : strchr("\"'", *at) && !(at > code && strchr("/[^", at[-1])))
			quote = (char)(quote ? '\0' : *at);
	}
	return false;
}

void run_foreign(const struct call *call, const char *code)
{
	static const char starts[] =
		"system[\"'(@]* system$[a-z_]* exec[\"'(@]* exec$[a-z_]* popen(* shell_exec(* passthru(* proc_open(* execute(* qx[({/]* `*`* fork[({};]* forkwhile*";

	call_report(call, has_token(code, starts) ? RULE_PROCESS : RULE_UNKNOWN_COMMAND);
	if (has_token(code, "rmtree(* remove_tree(* rm_r(* rm_rf(*"))
		unit_report_unseen(call->shell->unit, RULE_DESTROY_FILES, call->at, call->name);
}

void command_awk(const struct call *call)
{
	const char *file = option_value(call, "f", NULL);
	const char *program = file		     ? shell_file(call->shell, file, call->input)
			      : call->operands.count ? call->operands.items[0]
						     : "";

	if (*program == *HOLE_DOWNLOAD)
		call_report(call, RULE_DOWNLOAD_AND_RUN);
	if (has_token(program, "system(* |\"sh\"* |\"bash\"* |\"/bin/*sh\"* |&*"))
		call_report(call, RULE_PROCESS);
	command_extract(call);
}

void command_crontab(const struct call *call)
{
	AUTO_STRV struct strv lines = { 0 };

	if (option_value(call, "lre", NULL)) {
		shell_emit(call->out, HOLE "\n");
		return;
	}
	strv_split(&lines, shell_file(call->shell, call->operands.count ? call->operands.items[0] : "-", call->input),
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
