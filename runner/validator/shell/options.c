/* Options as getopt_long(3) reads them. */
#include "validator/shell/commands.h"

/* Returns whether it took `next` as an option's value. */
static bool read_option(struct call *call, const char *word, const char *next, struct option_syntax syntax)
{
	struct shell *shell = call->shell;

	if (word[1] == '-') {
		size_t length = strcspn(word, "=");
		bool takes_next = !word[length] && syntax.words && word_listed(word + 2, syntax.words);

		fields_add(shell, &call->options, region_copy(shell->unit->region, word, length));
		fields_add(shell, &call->values, takes_next ? next : word + length + (word[length] == '='));
		return takes_next;
	}
	for (word++; *word && !is_hole(*word); word++) {
		bool valued = syntax.letters && strchr(syntax.letters, *word);

		fields_add(shell, &call->options, region_copy(shell->unit->region, word, 1));
		fields_add(shell, &call->values, !valued ? "" : word[1] ? word + 1 : next);
		if (valued)
			return !word[1];
	}
	return false;
}

struct call call_with_options(const struct call *call, struct option_syntax syntax)
{
	struct call sorted = { call->shell, call->at, call->words, call->name, call->input, call->out, call->wrappers };
	bool ended = false;

	for (size_t i = 1; i < call->words.count; i++) {
		const char *word = call->words.items[i];

		if (ended || word[0] != '-' || !word[1]) {
			fields_add(call->shell, &sorted.operands, word);
			ended = ended || syntax.leading;
		} else if (text_equal(word, "--")) {
			ended = true;
		} else {
			i += read_option(&sorted, word, i + 1 < call->words.count ? call->words.items[i + 1] : "",
					 syntax);
		}
	}
	return sorted;
}

const char *option_value(const struct call *call, const char *letters, const char *word)
{
	for (size_t i = call->options.count; i-- > 0;) {
		const char *name = call->options.items[i];

		if (name[1] ? word && name[2] && text_starts_with(word, name + 2) : strchr(letters, *name) != NULL)
			return call->values.items[i];
	}
	return NULL;
}
