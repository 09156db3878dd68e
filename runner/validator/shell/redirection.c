/* Where a statement's input comes from, and what its output changes. */
#include "validator/places.h"
#include "validator/shell/shell.h"

static void judge_target(struct shell *shell, const struct redirect *redirect, const char *target)
{
	enum access access = text_equal(redirect->op, "<")	      ? ACCESS_READ
			     : word_listed(redirect->op, ">> &>> <>") ? ACCESS_CHANGE
								      : ACCESS_OVERWRITE;

	place_report(shell->unit, redirect->target->at, region_join(shell->unit->region, redirect->op, " ", target),
		     shell_path(shell, target), access);
}

static void apply(struct shell *shell, const struct redirect *redirect, const char *target, struct redirection *result)
{
	bool reads = *redirect->op == '<',
	     duplicates = redirect->op[1] == '&' && (is_hole(*target) || !target[strspn(target, "0123456789-")]);
	int fd = redirect->fd >= 0 ? redirect->fd : !reads;
	const char *text = target;

	if (duplicates) {
		/* The number in a variable is taken to be that of the last `{name}>file`. */
		text = shell_lookup(shell, NAMES_DESCRIPTOR, is_hole(*target) ? "10" : target);
	} else if (!text_starts_with(redirect->op, "<<")) {
		judge_target(shell, redirect, target);
		text = shell_file(shell, target, result->input);
	}
	if (fd > 2) {
		shell_define(shell, NAMES_DESCRIPTOR, region_format(shell->unit->region, "%d", fd), text);
	} else if (fd == 0 ? text != NULL : !result->input && text_equal(text, HOLE_SOCKET)) {
		/* A shell whose output goes to a socket is taken to be driven from there. */
		result->input = text;
	}
	if (fd == 1 && !reads) {
		result->diverts = true;
		result->sends = text_equal(text, HOLE_SOCKET);
		result->file = duplicates ? NULL : target;
		result->appends = text_ends_with(redirect->op, ">>");
	}
}

struct redirection redirection_apply(struct shell *shell, const struct statement *statement, const char *input)
{
	struct redirection result = { .input = input };

	for (const struct redirect *redirect = statement->redirects; redirect; redirect = redirect->next) {
		words_prepare(shell, redirect->target, result.input);
		for (struct combinations each = { 0 }; shell_next_combination(shell, &each);)
			apply(shell, redirect, word_expand_text(shell, redirect->target), &result);
	}
	return result;
}
