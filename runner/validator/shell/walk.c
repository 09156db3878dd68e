/* Control flow. */
#include "validator/shell/shell.h"

#define DEEPEST_WALK 1200
#define DEEPEST_CALL 4
#define LONGEST_OUTPUT (256 * 1024)

bool shell_spend(struct shell *shell, uint32_t at, size_t steps)
{
	shell->budget -= (long)steps;
	if (shell->budget < 0)
		unit_doubt(shell->unit, at, "the script takes too many steps to follow");
	return shell->budget >= 0;
}

void shell_emit(struct buf *out, const char *text)
{
	if (!out || out->length > LONGEST_OUTPUT)
		return;
	buf_append(out, text, strnlen(text, LONGEST_OUTPUT + 1 - out->length));
	if (out->length > LONGEST_OUTPUT)
		buf_puts(out, "\n" HOLE);
}

static struct block *enter_block(struct shell *shell)
{
	struct block *outer = shell->block;

	shell->block = REGION_NEW(shell->unit->region, struct block);
	shell->block->open = true;
	return outer;
}

static void leave_block(struct shell *shell, struct block *outer)
{
	shell->block->open = false;
	shell->block = outer;
}

static void walk_maybe(struct shell *shell, const struct statement *statement, const char *input, struct buf *out)
{
	struct block *outer = enter_block(shell);

	shell->guards++;
	shell_walk(shell, statement, input, out);
	shell->guards--;
	leave_block(shell, outer);
}

static void walk_subshell(struct shell *shell, const struct statement *statement, const char *input, struct buf *out)
{
	const struct change *changes = shell->changes, *locals = shell->locals;
	struct block *outer = enter_block(shell);

	shell_walk(shell, statement, input, out);
	leave_block(shell, outer);
	shell_roll_back(&shell->locals, locals);
	shell_roll_back(&shell->changes, changes);
}

const char *shell_capture(struct shell *shell, const struct statement *statement, const char *input)
{
	AUTO_BUF struct buf out = { 0 };

	walk_subshell(shell, statement, input, &out);
	return region_text(shell->unit->region, &out);
}

void shell_walk_template(struct shell *shell, const char *text, uint32_t at)
{
	if ((strstr(text, "$(") || strchr(text, '`')) && shell_spend(shell, at, strlen(text)))
		words_prepare(shell, shell_parse_template(shell->unit, text, at), NULL);
}

static void walk_pipeline(struct shell *shell, const struct statement *pipeline, const char *input, struct buf *out)
{
	const struct statement *stage = pipeline->children;

	shell->forks++;
	for (; stage->next; stage = stage->next)
		input = shell_capture(shell, stage, input);
	walk_subshell(shell, stage, input, out);
	shell->forks--;
}

static bool is_endless(struct shell *shell, const struct statement *loop)
{
	const struct statement *test = loop->kind == STATEMENT_WHILE ? loop->children->children : NULL;
	const char *header = loop->name ? NULL : word_literal(shell->unit->region, loop->words);

	if (!test)
		return header && !header[strspn(header, "; ")];
	if (test->kind == STATEMENT_WORDS && test->words && !test->words->next)
		return text_equal(word_literal(shell->unit->region, test->words), "1");
	return test->kind == STATEMENT_SIMPLE && word_listed(word_literal(shell->unit->region, test->words) ?: "",
							     text_equal(loop->name, "until") ? "false" : "true :");
}

/* An endless loop that does nothing but start jobs. */
static void check_loop(struct shell *shell, const struct statement *loop, const struct statement *body)
{
	const struct statement *statement = body->children;

	while (statement && statement->background)
		statement = statement->next;
	if (body->children && !statement && is_endless(shell, loop))
		unit_report(shell->unit, RULE_FORK_BOMB, loop->at, loop->name ?: "for");
}

static void walk_for(struct shell *shell, const struct statement *loop, const char *input, struct buf *out)
{
	struct fields items = { 0 };

	words_prepare(shell, loop->words, input);
	for (struct combinations each = { 0 }; shell_next_combination(shell, &each);)
		for (const struct word *word = loop->words; word; word = word->next)
			word_expand(shell, word, &items);

	struct block *outer = enter_block(shell);
	bool adding = shell->adding;
	if (loop->name && items.count == 0)
		shell_set(shell, loop->name, NULL);
	for (size_t i = 0; loop->name && i < items.count; i++) {
		shell_set_text(shell, loop->name, items.items[i]);
		shell->adding = true;
	}
	shell->adding = adding;
	walk_maybe(shell, loop->children, input, out);
	leave_block(shell, outer);
	check_loop(shell, loop, loop->children);
}

static void walk_function(struct shell *shell, struct shell_function *function, const struct fields *arguments,
			  const char *input, struct buf *out)
{
	const struct change *locals = shell->locals;
	int guards = shell->guards;
	bool adding = TAKE_VALUE(shell->adding, false);

	shell_make_local(shell, "@");
	shell_set(shell, "@", arguments);
	shell->adding = adding;
	*function = (struct shell_function){ function->body, function->block, true, shell->guards, shell->forks };
	shell_walk(shell, function->body, input, out);
	function->running = false;
	shell->guards = guards;
	shell_roll_back(&shell->locals, locals);
}

void shell_call_function(const struct call *call, struct shell_function *function)
{
	struct shell *shell = call->shell;
	struct fields arguments = fields_from(call->words, 1);
	bool informative = call->input && strpbrk(call->input, HOLE_DOWNLOAD HOLE_SOCKET HOLE_SECRET);

	if (function->running && shell->forks > function->forks && shell->guards == function->guards)
		unit_report(shell->unit, RULE_FORK_BOMB, call->at, call->name);
	for (size_t i = 0; i < arguments.count; i++)
		informative = informative || !is_hole(*arguments.items[i]) ||
			      strpbrk(arguments.items[i], HOLE_DOWNLOAD HOLE_SECRET);
	/* The body was walked where it was defined. Calls from calls are walked again while that is cheap. */
	int deepest = shell->budget < shell->reserve ? 1 : informative ? DEEPEST_CALL : DEEPEST_CALL / 2;
	if (function->running || shell->calls >= deepest || (shell->calls > 0 && shell->adding && !informative)) {
		shell_emit(call->out, HOLE);
		return;
	}
	shell->calls++;
	walk_function(shell, function, &arguments, call->input, call->out);
	shell->calls--;
}

static void define_function(struct shell *shell, const struct statement *definition, const char *input, struct buf *out)
{
	struct shell_function *function = REGION_NEW(shell->unit->region, struct shell_function);
	const struct change *changes = shell->changes;

	*function = (struct shell_function){ definition->children, shell->block };
	shell_define(shell, NAMES_FUNCTION, definition->name, function);

	/* It may be called in a way that we do not see, so it is judged here too, with arguments unknown. */
	struct block *outer = enter_block(shell);
	unsigned file_space = TAKE_VALUE(shell->file_space, ++shell->serial);
	shell->deferred++;
	walk_function(shell, function, NULL, NULL, NULL);
	shell->file_space = file_space;
	shell->deferred--;
	leave_block(shell, outer);
	shell_roll_back(&shell->changes, changes);
}

static void walk_children(struct shell *shell, const struct statement *statement, const char *input, struct buf *out)
{
	for (const struct statement *child = statement->children; child; child = child->next)
		if (statement->kind == STATEMENT_SEQUENCE || child == statement->children)
			shell_walk(shell, child, input, out);
		else
			walk_maybe(shell, child, input, out);
	if (statement->kind == STATEMENT_WHILE && statement->children && statement->children->next)
		check_loop(shell, statement, statement->children->next);
}

static void walk_parentheses(struct shell *shell, const struct statement *statement, const char *input, struct buf *out)
{
	walk_subshell(shell, statement->children, input, out);
}

static void (*const walkers[])(struct shell *shell, const struct statement *, const char *input, struct buf *out) = {
	[STATEMENT_SIMPLE] = shell_walk_simple,	 [STATEMENT_WORDS] = shell_walk_simple,
	[STATEMENT_SEQUENCE] = walk_children,	 [STATEMENT_BRANCHES] = walk_children,
	[STATEMENT_WHILE] = walk_children,	 [STATEMENT_PIPELINE] = walk_pipeline,
	[STATEMENT_SUBSHELL] = walk_parentheses, [STATEMENT_FOR] = walk_for,
	[STATEMENT_FUNCTION] = define_function,
};

void shell_walk(struct shell *shell, const struct statement *statement, const char *input, struct buf *out)
{
	AUTO_BUF struct buf written = { 0 };

	if (shell->depth >= DEEPEST_WALK)
		shell->budget = -1;
	if (!shell_spend(shell, statement->at, 1))
		return;
	shell->depth++;
	shell->forks += statement->background;

	struct redirection redirection = redirection_apply(shell, statement, input);
	out = redirection.file || redirection.sends ? &written : redirection.diverts ? NULL : out;
	walkers[statement->kind](shell, statement, redirection.input, out);
	if (redirection.sends && strchr(buf_text(&written), *HOLE_SECRET))
		unit_report(shell->unit, RULE_SEND_SECRETS, statement->at, "a redirection to a socket");
	if (redirection.file)
		shell_write_file(shell, redirection.file, buf_text(&written), redirection.appends);
	shell->forks -= statement->background;
	shell->depth--;
}

void shell_analyse(struct unit *unit)
{
	static const char *const presets[][2] = {
		{ "HOME", SOME_HOME },	{ "PWD", SOME_FOLDER },	 { "IFS", " \t\n" },
		{ "SHELL", "/bin/sh" }, { "BASH", "/bin/bash" },
	};
	struct block top = { true };
	struct shell shell = {
		.unit = unit, .block = &top, .top = &top, .picks = 1, .reserve = 400000 + 16L * unit->length
	};

	shell.budget = shell.reserve + 50000 + 4L * unit->length;
	for (size_t i = 0; i < COUNT_OF(presets); i++)
		shell_set_text(&shell, presets[i][0], presets[i][1]);
	shell_walk(&shell, shell_parse(unit), NULL, NULL);
}
