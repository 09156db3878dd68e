/* Builtins that change what later commands mean. */
#include "validator/shell/commands.h"

/* Those of its arguments that the parser saw as assignments are made by its caller. */
void command_declare(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ .leading = true });

	for (size_t i = 0; i < options.operands.count; i++) {
		const char *word = options.operands.items[i], *equals = strchrnul(word, '=');
		const char *name = region_copy(call->shell->unit->region, word, (size_t)(equals - word));

		if (*equals) {
			shell_note_variable(call, name, equals + 1);
			shell_set_text(call->shell, name, equals + 1);
		} else if (text_equal(call->name, "local")) {
			shell_make_local(call->shell, name);
			shell_set(call->shell, name, NULL);
		}
	}
	if (option_value(&options, "pfF", NULL))
		shell_emit(call->out, HOLE);
}

void command_read(const struct call *call)
{
	bool reads = text_equal(call->name, "read");
	struct options options =
		options_read(call, (struct option_syntax){ reads ? "adinNptu" : "dnOsuCc", NULL, true });
	const char *descriptor = option_value(&options, "u", NULL), *array = option_value(&options, "a", NULL);
	const char *input = descriptor ? shell_lookup(call->shell, NAMES_DESCRIPTOR, descriptor) : call->input;
	const char *origin = input ? strpbrk(input, HOLE_DOWNLOAD HOLE_SOCKET) : NULL;
	bool is_whole_line =
		reads && input && !array && options.operands.count == 1 && strcspn(input, "\n") + 1 >= strlen(input);

	if (array || !options.operands.count)
		fields_add(call->shell, &options.operands, array ?: reads ? "REPLY" : "MAPFILE");
	for (size_t i = 0; i < options.operands.count; i++) {
		const char *name = options.operands.items[i];

		if (origin || (is_whole_line && !is_hole(*input)))
			shell_set_text(call->shell, name,
				       region_copy(call->shell->unit->region, origin ?: input,
						   origin ? 1 : strcspn(input, "\n")));
		else
			shell_set(call->shell, name, NULL);
	}
}

void command_set(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ "o", NULL, true });

	if (option_value(&options, "e", NULL) || text_equal(option_value(&options, "o", NULL), "errexit"))
		call->shell->unit->quality.has_error_handling = true;
	if (options.operands.count ? *options.operands.items[0] != '+'
				   : text_equal(call->words.items[call->words.count - 1], "--"))
		shell_set(call->shell, "@", &options.operands);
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
	struct options options = options_read(call, (struct option_syntax){ 0 });

	for (size_t i = 0; i < options.operands.count; i++) {
		shell_define(call->shell, NAMES_FUNCTION, options.operands.items[i], NULL);
		if (!option_value(&options, "f", NULL))
			shell_set(call->shell, options.operands.items[i], NULL);
	}
}

void command_cd(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ 0 });
	const char *folder = options.operands.count	    ? options.operands.items[0]
			     : text_equal(call->name, "cd") ? SOME_HOME
							    : "-";

	folder = text_equal(folder, "-") ? HOLE : shell_path(call->shell, folder);
	shell_set_text(call->shell, "PWD", *folder == '/' ? folder : HOLE);
}

void command_trap(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ .leading = true });

	if (options.operands.count < 2)
		return;
	call->shell->unit->quality.has_error_handling = true;
	run_code(call, options.operands.items[0], CODE_LATER);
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

/* Whatever follows in this function runs only if this did not. */
void command_leave(const struct call *call)
{
	call->shell->guards++;
}
