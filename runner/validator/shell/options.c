/* Options as getopt_long(3) reads them. */
#include "validator/shell/commands.h"

/* Each returns whether it took `next` as the option's value. */
static bool read_long(struct shell *shell, struct options *options, const char *word, const char *next,
		      struct option_syntax syntax)
{
	size_t length = strcspn(word, "=");
	bool takes_next = !word[length] && syntax.words && word_listed(word + 2, syntax.words);

	fields_add(shell, &options->names, region_copy(shell->unit->region, word, length));
	fields_add(shell, &options->values, takes_next ? next : word + length + (word[length] == '='));
	return takes_next;
}

static bool read_letters(struct shell *shell, struct options *options, const char *word, const char *next,
			 struct option_syntax syntax)
{
	for (word++; *word && !is_hole(*word); word++) {
		bool valued = syntax.letters && strchr(syntax.letters, *word);

		fields_add(shell, &options->names, region_copy(shell->unit->region, word, 1));
		fields_add(shell, &options->values, !valued ? "" : word[1] ? word + 1 : next);
		if (valued)
			return !word[1];
	}
	return false;
}

struct options options_read(const struct call *call, struct option_syntax syntax)
{
	struct options options = { 0 };
	bool ended = false;

	for (size_t i = 1; i < call->words.count; i++) {
		const char *word = call->words.items[i],
			   *next = i + 1 < call->words.count ? call->words.items[i + 1] : "";

		if (ended || word[0] != '-' || !word[1]) {
			fields_add(call->shell, &options.operands, word);
			ended = ended || syntax.leading;
		} else if (text_equal(word, "--")) {
			ended = true;
		} else {
			i += (word[1] == '-' ? read_long : read_letters)(call->shell, &options, word, next, syntax);
		}
	}
	return options;
}

const char *option_value(const struct options *options, const char *letters, const char *word)
{
	for (size_t i = options->names.count; i-- > 0;) {
		const char *name = options->names.items[i];

		if (name[1] ? word && name[2] && text_starts_with(word, name + 2) : strchr(letters, *name) != NULL)
			return options->values.items[i];
	}
	return NULL;
}
