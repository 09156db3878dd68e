/* Commands that run code. */
#include "validator/shell/commands.h"

#define DEEPEST_CODE 12

static const struct interpreter_row {
	const char *names;
	const char *language; /* NULL if we have no front end for it */
	const char *code_letters;
	struct option_syntax syntax;
} interpreters[] = {
	{ "python* pypy*", "python", "c", { "cmWX", NULL, true } },
	{ "node* deno bun", "javascript", "ep", { "epr", "eval print require import input-type", true } },
	{ "php*", NULL, "r", { "rdf", NULL, true } },
	{ "pwsh", NULL, "cC", { "c", NULL, true } },
	{ "*", NULL, "eE", { "eEIMr", NULL, true } },
};

/* The rule for running text that begins with a hole, or RULE_NONE if it does not. */
static enum rule_id rule_for_unseen(const char *code)
{
	code += strspn(code, " \t\n");
	if (!is_hole(*code))
		return RULE_NONE;
	if (strchr(code, *HOLE_SOCKET))
		return RULE_REVERSE_SHELL;
	if (strchr(code, *HOLE_DOWNLOAD))
		return RULE_DOWNLOAD_AND_RUN;
	return strchr(HOLE_FILE HOLE_SECRET, *code) ? RULE_UNKNOWN_COMMAND : RULE_DYNAMIC_EVAL;
}

void run_code(const struct call *call, const char *code, enum code_time time)
{
	struct shell *shell = call->shell;
	enum rule_id rule = rule_for_unseen(code);
	/* To take settings from an installed program, as in `eval "$(ssh-agent)"`, is to trust it no more than to run
	 * it. */
	bool is_trusted = time == CODE_LATER || (time == CODE_INLINE && code[strspn(code, " \t\n")] == *HOLE_LOCAL);

	call_report(call, rule == RULE_DYNAMIC_EVAL && is_trusted ? RULE_UNKNOWN_COMMAND : rule);
	if (!code[strspn(code, HOLES " \t\n")]) {
		shell_emit(call->out, *code == *HOLE_FILE && !call->input ? HOLE_LOCAL : HOLE);
		return;
	}
	if (shell->code_depth >= DEEPEST_CODE)
		unit_doubt(shell->unit, call->at, "code in strings is nested too deeply to follow");
	if (shell->code_depth >= DEEPEST_CODE || !shell_spend(shell, call->at, strlen(code) / 4))
		return;

	const struct statement *program = shell_parse_code(shell->unit, code, call->at);
	shell->code_depth++;
	shell->deferred += time == CODE_LATER;
	if (time == CODE_INLINE)
		shell_walk(shell, program, call->input, call->out);
	else
		shell_emit(call->out, shell_capture(shell, program, call->input));
	shell->deferred -= time == CODE_LATER;
	shell->code_depth--;
}

static void run_program(const struct call *call, const char *code, const char *language)
{
	if (text_equal(language, "bash")) {
		run_code(call, code, word_listed(call->name, "source .") ? CODE_INLINE : CODE_NOW);
		return;
	}
	if (rule_for_unseen(code))
		call_report(call, rule_for_unseen(code));
	else if (!language)
		run_foreign(call, code);
	else if (shell_spend(call->shell, call->at, 200 + strlen(code) / 4))
		unit_embed(call->shell->unit, call->at, language, code);
	command_extract(call);
}

static void run_file(const struct call *call, const char *path, const char *language)
{
	const char *code = shell_file(call->shell, path, call->input);
	const struct language *declared = language_if_validated(language_of_shebang(code));
	struct call running = *call;

	/* A file that some program made is no more suspect than one that was there before. */
	if (rule_for_unseen(code) == RULE_DYNAMIC_EVAL && !word_matches(path, "- /dev/*"))
		code = HOLE_FILE;
	if (text_equal(code, HOLE_FILE) && is_in_unpacked_download(call->shell, path))
		code = HOLE_DOWNLOAD;
	if (code == call->input)
		running.input = NULL;
	if (!language)
		language = declared ? declared->name : text_starts_with(code, "#!") ? "" : "bash";
	run_program(&running, code, *language ? language : NULL);
}

void run_script(const struct call *call, struct fields words, const char *language)
{
	const struct change *locals = call->shell->locals;
	struct fields arguments = fields_from(words, 1);

	shell_make_local(call->shell, "@");
	shell_set(call->shell, "@", &arguments);
	run_file(call, words.items[0], language);
	shell_roll_back(&call->shell->locals, locals);
}

void run_self(const struct call *call)
{
	const struct shell *shell = call->shell;

	if (shell->forks > 0 && shell->guards == 0 && !shell->deferred && call->words.count <= 2)
		unit_report(shell->unit, RULE_FORK_BOMB, call->at, "$0");
	shell_emit(call->out, HOLE);
}

void run_input(const struct call *call)
{
	if (call->input)
		run_file(call, "-", "bash");
	else if (text_equal(shell_lookup(call->shell, NAMES_DESCRIPTOR, "0"), HOLE_SOCKET))
		call_report(call, RULE_REVERSE_SHELL);
	if (!call->input || !is_known(call->input))
		shell_emit(call->out, HOLE_SHELL);
}

/* The words are the code, its `$0` and its arguments. */
static void run_with_arguments(const struct call *call, struct fields words)
{
	struct shell *shell = call->shell;
	const struct change *locals = shell->locals;
	struct fields arguments = fields_from(words, 2);

	shell_make_local(shell, "@");
	shell_set(shell, "@", &arguments);
	shell_make_local(shell, "0");
	shell_set_text(shell, "0", words.count > 1 ? words.items[1] : call->name);
	run_code(call, words.items[0], CODE_NOW);
	if (!is_known(words.items[0]) && !rule_for_unseen(words.items[0]))
		call_report(call, RULE_UNKNOWN_COMMAND);
	shell_roll_back(&shell->locals, locals);
}

void command_shell(const struct call *call)
{
	struct call plain = *call;
	bool any_unset = false;

	/* `+x` is an option too. */
	plain.words = (struct fields){ 0 };
	for (size_t i = 0; i < call->words.count; i++) {
		const char *word = call->words.items[i];
		bool unsets = i > 0 && word_matches(word, "+[a-zA-Z] +[a-zA-Z][a-zA-Z]");

		fields_add(call->shell, &plain.words, unsets ? strpbrk(word, "oO") ? "-o" : "-x" : word);
		any_unset = any_unset || unsets;
	}

	const struct call sorted = call_with_options(&plain, (struct option_syntax){ "oO", "rcfile init-file", true });
	const char *first = sorted.operands.count ? sorted.operands.items[0] : NULL;

	if (option_value(&sorted, "n", NULL) && !any_unset && !option_value(&sorted, "i", NULL))
		return;
	if (first && option_value(&sorted, "c", NULL))
		run_with_arguments(call, sorted.operands);
	else if (!first || text_equal(first, "-") || option_value(&sorted, "s", NULL))
		run_input(call);
	else if (text_equal(first, hole_named(call->shell, "0")))
		run_self(call);
	else
		run_script(call, sorted.operands, "bash");
}

void command_eval(const struct call *call)
{
	size_t first = call->words.count > 1 && text_equal(call->words.items[1], "--") ? 2 : 1;
	const char *code = fields_join(call->shell, fields_from(call->words, first), " ");

	/* The script's own arguments, pasted into code unquoted, are the classic injection. Other values are as in
	 * `$command`.
	 */
	bool injects =
		call->shell->calls == 0 && !call->shell->deferred && word_matches(code, "*[!']" HOLE "[1-9]" HOLE "*");

	if (strpbrk(code, HOLE_DOWNLOAD HOLE_SOCKET))
		call_report(call, RULE_DOWNLOAD_AND_RUN);
	else if (!is_known(code))
		call_report(call, injects || *code == *HOLE_FILE ? RULE_DYNAMIC_EVAL : RULE_UNKNOWN_COMMAND);
	/* `eval "$name=..."` sets a variable, and runs no command of that name. */
	if (is_hole(*code) && word_matches(code + strcspn(code, "= \t\n;"), "=*"))
		code = region_join(call->shell->unit->region, "_", strchr(code, '='), "");
	run_code(call, code, CODE_INLINE);
}

void command_source(const struct call *call)
{
	if (call->operands.count)
		run_file(call, call->operands.items[0], "bash");
}

void command_interpreter(const struct call *call)
{
	const struct interpreter_row *row = interpreters;

	while (!word_matches(call->name, row->names))
		row++;

	struct call sorted = call_with_options(call, row->syntax);
	if (word_listed(call->name, "deno bun") && sorted.operands.count && text_equal(sorted.operands.items[0], "run"))
		sorted.operands = fields_from(sorted.operands, 1);

	const char *code = option_value(&sorted, row->code_letters, "eval") ?: option_value(&sorted, "", "print");
	/* `node -pe CODE` */
	if (text_equal(code, "e") && sorted.operands.count)
		code = sorted.operands.items[0];
	if (code)
		run_program(call, code, row->language);
	else if (option_value(&sorted, text_equal(row->language, "python") ? "mV" : "v", "version") ||
		 (!sorted.operands.count && !call->input))
		call_emit_unknown(call);
	else
		run_file(call, sorted.operands.count ? sorted.operands.items[0] : "-", row->language ?: "");
}
