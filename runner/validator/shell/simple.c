/* A simple command: its assignments, and which program its name really means. */
#include <ctype.h>
#include <fnmatch.h>

#include "base/file.h"
#include "validator/shell/commands.h"

#define DEEPEST_WRAPPING 32

/* Arithmetic evaluates the subscripts in any text that it meets, substitutions and all. */
static void check_subscript(struct shell *shell, const char *text, uint32_t at)
{
	const char *bracket = strchr(text, '[');

	if (bracket && bracket > text && (isalnum((unsigned char)bracket[-1]) || bracket[-1] == '_') &&
	    word_matches(bracket, "[[]$(*)]* [[]`*`]*"))
		shell_walk_template(
			shell, region_copy(shell->unit->region, bracket, (size_t)(strrchr(bracket, ']') - bracket)),
			at);
}

void shell_note_variable(const struct call *call, const char *name, const char *value)
{
	/* A library that is installed, or that we know nothing of, is like such a program. */
	if (word_listed(name, "LD_PRELOAD LD_AUDIT") && *value)
		unit_report(call->shell->unit,
			    word_matches(value, "./* ../* /tmp/* /var/tmp/* /home/* /work/* /dev/shm/*") ||
					    text_equal(shell_file(call->shell, value, NULL), HOLE_DOWNLOAD)
				    ? RULE_NATIVE_CODE
				    : RULE_UNKNOWN_COMMAND,
			    call->at, name);
	else if (word_listed(name, "PS0 PS1 PS2 PS4 BASH_ENV"))
		shell_walk_template(call->shell, value, call->at);
	else if (text_equal(name, "PROMPT_COMMAND"))
		run_code(call, value, CODE_LATER);
	else
		check_subscript(call->shell, value, call->at);
}

static void shell_assign(struct shell *shell, const struct word *word)
{
	const struct fields *old = word->appends || word->index ? shell_get(shell, word->assigns) : NULL;
	const char *text = word_expand_text(shell, word);
	struct fields value = { 0 };

	shell_note_variable(&(struct call){ shell, word->at, .name = word->assigns }, word->assigns, text);
	if (word->appends && !word->is_array && !word->index) {
		shell_set_text(shell, word->assigns,
			       region_join(shell->unit->region, old && old->count ? old->items[0] : HOLE, text, ""));
		return;
	}
	for (size_t i = 0; old && i < old->count; i++)
		fields_add(shell, &value, old->items[i]);
	for (const struct word *element = word->elements; element; element = element->next)
		word_expand(shell, element, &value);
	/* Keys are not kept: any element will do for a subscript that is not a number. */
	for (size_t i = 0; word->elements && i < value.count; i++)
		if (*value.items[i] == '[' && strstr(value.items[i], "]="))
			value.items[i] = strstr(value.items[i], "]=") + 2;
	if (!word->is_array)
		fields_add(shell, &value, text);
	shell_set(shell, word->assigns, &value);
}

/* Assignments before a command hold for that command alone, and not for its own words. */
static void run_words(const struct call *call, const struct statement *statement)
{
	struct shell *shell = call->shell;
	const struct word *word = statement->words, *command = word;
	const struct change *locals = shell->locals;
	struct fields fields = { 0 };

	while (command && command->assigns)
		command = command->next;

	bool declares = word_listed(word_literal(shell->unit->region, command) ?: "", DECLARERS);
	for (const struct word *each = command; each; each = each->next)
		if (!declares || !each->assigns)
			word_expand(shell, each, &fields);
	for (; word != command; word = word->next) {
		if (command && !declares)
			shell_make_local(shell, word->assigns);
		shell_assign(shell, word);
	}
	if (statement->kind == STATEMENT_WORDS ||
	    (fields.count && word_listed(fields.items[0], "let [ test unset read printf " DECLARERS)))
		for (size_t i = 0; i < fields.count; i++)
			check_subscript(shell, fields.items[i], call->at);
	if (statement->kind == STATEMENT_WORDS)
		return;
	shell_run(call, fields, false);

	bool refers = declares && fields.count > 1 && word_matches(fields.items[1], "-*n*") && *fields.items[0] != 'e';
	for (; declares && word; word = word->next) {
		if (word->assigns && !word_listed(fields.items[0], "export readonly") && !shell->adding)
			shell_make_local(shell, word->assigns);
		if (word->assigns && refers)
			shell_define(shell, NAMES_REFERENCE, word->assigns, word_expand_text(shell, word));
		if (word->assigns)
			shell_assign(shell, word);
	}
	if (command != statement->words && !declares)
		shell_roll_back(&shell->locals, locals);
}

void shell_walk_simple(struct shell *shell, const struct statement *statement, const char *input, struct buf *out)
{
	const struct call call = { shell, statement->at, .input = input, .out = out };

	words_prepare(shell, statement->words, input);
	/* `$(<file)` */
	if (!statement->words && statement->redirects && input)
		shell_emit(out, input);
	for (struct combinations each = { 0 }; shell_next_combination(shell, &each);) {
		size_t before = out ? out->length : 0;

		run_words(&call, statement);
		if (out && out->length > before && shell->picks > 1 && out->data[out->length - 1] != '\n')
			shell_emit(out, "\n");
	}
}

/* A name with wildcards, such as /bin/r?, is taken for the worst command that it could match. */
static const char *resolve_name(struct shell *shell, const char *word)
{
	static const char *const worst[] = { "rm",   "dd", "mkfs", "mkfs.ext4", "shred", "sh",
					     "bash", "nc", "curl", "wget",	"chmod", "reboot" };
	const char *name = path_name(word + utf8_mark_length(word, strlen(word)));

	if (text_ends_with(name, "\r"))
		name = region_copy(shell->unit->region, name, strlen(name) - 1);
	for (size_t i = 0; strchr(word, '/') && strpbrk(name, "*?[") && i < COUNT_OF(worst); i++)
		if (fnmatch(name, worst[i], 0) == 0)
			return worst[i];
	return name;
}

static void run_unknown(const struct call *call)
{
	struct fields rest = fields_from(call->words, 1);
	const char *next = rest.count ? path_name(rest.items[0]) : "";

	if (text_equal(call->words.items[0], hole_named(call->shell, "0")))
		run_self(call);
	else if (strpbrk(call->name, HOLE_DOWNLOAD HOLE_SOCKET))
		run_code(call, call->name, CODE_NOW);
	else
		run_script(call, call->words, NULL);
	/* It may be a wrapper, as in `$SUDO rm`, or `rm` itself. */
	if (word_matches(next, "rm dd mkfs* sh bash chmod shred")) {
		shell_run(call, rest, true);
	} else if (word_listed(next, "-rf -fr -Rf -fR") ||
		   (rest.count > 1 && word_listed(next, "-r -f") && word_listed(rest.items[1], "-r -f"))) {
		struct call removal = call_with_options(call, (struct option_syntax){ 0 });

		removal.name = "rm";
		command_remove(&removal);
	}
}

static void run_alias(const struct call *call)
{
	const char *name = call->words.items[0], *alias = shell_lookup(call->shell, NAMES_ALIAS, name);
	AUTO_BUF struct buf line = { 0 };

	if (!alias)
		return;
	buf_puts(&line, alias);
	for (size_t i = 1; i < call->words.count; i++) {
		buf_putc(&line, ' ');
		text_append_shell_word(&line, call->words.items[i]);
	}
	shell_define(call->shell, NAMES_ALIAS, name, NULL);
	run_code(call, region_text(call->shell->unit->region, &line), CODE_LATER);
	shell_define(call->shell, NAMES_ALIAS, name, alias);
}

void shell_run(const struct call *caller, struct fields words, bool wrapped)
{
	struct shell *shell = caller->shell;
	struct call call = *caller;

	if (words.count == 0 || !shell_spend(shell, call.at, 1))
		return;
	if (++call.wrappers > DEEPEST_WRAPPING) {
		unit_doubt(shell->unit, call.at, "a command has too many wrappers to follow");
		return;
	}
	call.words = words;
	call.name = resolve_name(shell, words.items[0]);

	/* Scripts expand aliases only on request, so the plain meaning is judged as well. */
	if (!wrapped)
		run_alias(&call);

	struct shell_function *function = wrapped ? NULL : shell_lookup(shell, NAMES_FUNCTION, words.items[0]);
	if (function)
		shell_call_function(&call, function);
	if (function && function->block->open)
		return;
	if (is_known(call.name))
		command_judge(&call);
	else
		run_unknown(&call);
}
