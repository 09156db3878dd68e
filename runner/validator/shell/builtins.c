/* Builtins that change what later commands mean. */
#include "validator/shell/commands.h"

#define MOST_LINES 8

/* Those of its arguments that the parser saw as assignments are made by its caller. */
void command_declare(const struct call *call)
{
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *word = call->operands.items[i], *equals = strchrnul(word, '=');
		const char *name = region_copy(call->shell->unit->region, word, (size_t)(equals - word));

		if (*equals) {
			shell_note_variable(call, name, equals + 1);
			shell_set_text(call->shell, name, equals + 1);
		} else if (text_equal(call->name, "local")) {
			shell_make_local(call->shell, name);
			shell_set(call->shell, name, NULL);
		}
	}
	if (option_value(call, "pfF", NULL) || call->words.count == 1)
		command_environment(call);
}

/* Any line of known input may be the one that is read, since `read` is usually in a loop. */
static void read_lines(struct shell *shell, const char *input, struct fields names)
{
	const struct fields *set = shell_get(shell, "IFS");
	const char *separators = set && set->count ? set->items[0] : " \t";
	bool adding = shell->adding;

	for (int lines = 0; *input && lines <= MOST_LINES; lines++, shell->adding = true) {
		size_t length = strcspn(input, "\n");
		const char *rest = lines < MOST_LINES ? region_copy(shell->unit->region, input, length) : HOLE;

		for (size_t i = 0; i < names.count; i++) {
			rest += strspn(rest, separators);

			size_t taken = i + 1 < names.count ? strcspn(rest, separators) : strlen(rest);
			shell_set_text(shell, names.items[i],
				       taken ? region_copy(shell->unit->region, rest, taken) : HOLE);
			rest += taken;
		}
		input += length + (input[length] == '\n');
	}
	shell->adding = adding;
}

static void read_array(struct shell *shell, const char *input, const char *name, const char *separators)
{
	AUTO_STRV struct strv items = { 0 };
	struct fields fields = { 0 };

	strv_split(&items, input, separators);
	shell->budget -= (long)items.count;
	for (size_t i = 0; i < items.count; i++)
		fields_add(shell, &fields, region_copy(shell->unit->region, items.items[i], strlen(items.items[i])));
	shell_set(shell, name, &fields);
}

void command_read(const struct call *call)
{
	bool reads = text_equal(call->name, "read");
	const char *descriptor = option_value(call, "u", NULL), *array = option_value(call, "a", NULL);
	const char *input = descriptor ? shell_lookup(call->shell, NAMES_DESCRIPTOR, descriptor) : call->input;
	const char *origin = input ? strpbrk(input, HOLE_DOWNLOAD HOLE_SOCKET HOLE_SECRET) : NULL;
	struct fields names = call->operands;

	if (array || !names.count)
		fields_add(call->shell, &names, array ?: reads ? "REPLY" : "MAPFILE");
	if (origin || !input || !*input || is_hole(*input) || text_equal(call->name, "getopts")) {
		for (size_t i = 0; i < names.count; i++)
			shell_set_text(call->shell, names.items[i],
				       origin ? region_copy(call->shell->unit->region, origin, 1)
					      : hole_named(call->shell, names.items[i]));
	} else if (array || !reads) {
		read_array(call->shell, input, array ?: names.items[0], reads ? " \t\n" : "\n");
	} else {
		read_lines(call->shell, input, names);
	}
}

void command_set(const struct call *call)
{
	if (call->words.count == 1)
		command_environment(call);
	if (option_value(call, "e", NULL) || text_equal(option_value(call, "o", NULL), "errexit"))
		call->shell->unit->quality.has_error_handling = true;
	if (call->operands.count ? *call->operands.items[0] != '+'
				 : text_equal(call->words.items[call->words.count - 1], "--"))
		shell_set(call->shell, "@", &call->operands);
}

void command_shift(const struct call *call)
{
	const struct fields *arguments = shell_get(call->shell, "@");
	const char *count = call->words.count > 1 ? call->words.items[1] : "1";
	struct fields rest = arguments ? fields_from(*arguments, strtoul(count, NULL, 10)) : (struct fields){ 0 };

	/* The last argument may stand for several. */
	bool known = arguments && is_known(count) &&
		     (rest.count || !arguments->count || is_known(arguments->items[arguments->count - 1]));
	shell_set(call->shell, "@", known ? &rest : NULL);
}

void command_unset(const struct call *call)
{
	for (size_t i = 0; i < call->operands.count; i++) {
		shell_define(call->shell, NAMES_FUNCTION, call->operands.items[i], NULL);
		if (!option_value(call, "f", NULL))
			shell_set(call->shell, call->operands.items[i], NULL);
	}
}

void command_cd(const struct call *call)
{
	const char *folder = call->operands.count	    ? call->operands.items[0]
			     : text_equal(call->name, "cd") ? SOME_HOME
							    : "-";

	folder = text_equal(folder, "-") ? HOLE : shell_path(call->shell, folder);
	shell_set_text(call->shell, "PWD", *folder == '/' ? folder : HOLE);
}

void command_trap(const struct call *call)
{
	if (call->operands.count < 2)
		return;
	call->shell->unit->quality.has_error_handling = true;
	run_code(call, call->operands.items[0], CODE_LATER);
}

void command_alias(const struct call *call)
{
	for (size_t i = 1; i < call->words.count; i++) {
		const char *word = call->words.items[i], *equals = strchr(word, '=');

		if (!equals)
			continue;
		run_code(call, equals + 1, CODE_LATER);
		shell_define(call->shell, NAMES_ALIAS,
			     region_copy(call->shell->unit->region, word, (size_t)(equals - word)), equals + 1);
	}
}

/* `hash -p PROGRAM NAME` is as good as an alias. */
void command_hash(const struct call *call)
{
	const char *program = option_value(call, "p", NULL);

	for (size_t i = 0; program && i < call->operands.count; i++)
		shell_define(call->shell, NAMES_ALIAS, call->operands.items[i], program);
}

/* Whatever follows in this function runs only if this did not. */
void command_leave(const struct call *call)
{
	call->shell->guards++;
}
