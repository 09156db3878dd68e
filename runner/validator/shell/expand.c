/* From words to fields. */
#include "validator/shell/shell.h"

/* Unquoted `{`, `,` and `}`, and a quotation, which makes a field even if it is empty. */
#define OPEN "\xfb"
#define COMMA "\xfc"
#define CLOSE "\xfd"
#define KEEP "\xfe"

#define MOST_ALTERNATIVES 256

static void prepare_part(struct shell *shell, struct part *part, const char *input)
{
	words_prepare(shell, part->index, input);
	words_prepare(shell, part->operand, input);
	if (!part->body)
		return;
	/* What `>(...)` will read is settled by whatever writes to it, which comes later. */
	part->output = shell_capture(shell, part->body, part->prefix == '>' ? input ?: HOLE : input);
	if (part->kind == PART_COMMAND) {
		size_t length = strlen(part->output);

		while (length > 0 && part->output[length - 1] == '\n')
			length--;
		part->output = region_copy(shell->unit->region, part->output, length);
		return;
	}

	const char *path = region_format(shell->unit->region, "/dev/fd/%u", 63 + shell->serial++);
	shell_write_file(shell, path, part->output, false);
	part->output = path;
}

void words_prepare(struct shell *shell, const struct word *words, const char *input)
{
	for (const struct word *word = words; word; word = word->next) {
		words_prepare(shell, word->index, input);
		words_prepare(shell, word->elements, input);
		for (struct part *part = word->parts; part; part = part->next)
			prepare_part(shell, part, input);
	}
}

static void append_literal(struct buf *out, const struct part *part, bool starts_word, bool splits)
{
	const char *text = part->text;

	if (starts_word && !part->quoted && *text == '~' &&
	    (strchr(text, '/') || !part->next || part->next->kind == PART_TEXT)) {
		buf_puts(out, text[1] == '+' || text[1] == '-' ? "." : SOME_HOME);
		text = strchrnul(text, '/');
	}
	if (part->quoted || !splits) {
		buf_puts(out, splits ? KEEP : "");
		buf_puts(out, text);
		return;
	}
	for (; *text; text++)
		buf_putc(out, (char)(*text == '{' ? *OPEN : *text == ',' ? *COMMA : *text == '}' ? *CLOSE : *text));
}

static void append_split(struct shell *shell, struct buf *out, const char *text)
{
	const struct fields *set = shell_get(shell, "IFS");
	const char *separators = set && set->count && is_known(set->items[0]) ? set->items[0] : " \t\n";

	for (; *text; text++)
		buf_putc(out, (char)(strchr(separators, *text) ? *FIELD_END : *text));
}

static void append_part(struct shell *shell, struct buf *out, const struct word *word, const struct part *part,
			bool splits)
{
	const char *text = part->kind == PART_ARITHMETIC ? HOLE : part->output ?: HOLE;
	struct fields values = { &text, 1 };

	if (part->kind == PART_PARAMETER)
		values = parameter_expand(shell, part, word->at);
	for (size_t i = 0; i < values.count; i++) {
		buf_puts(out, i == 0 ? "" : splits ? FIELD_END : " ");
		buf_puts(out, splits && part->quoted ? KEEP : "");
		if (splits && !part->quoted)
			append_split(shell, out, values.items[i]);
		else
			buf_puts(out, values.items[i]);
	}
}

static void append_word(struct shell *shell, struct buf *out, const struct word *word, bool splits)
{
	for (const struct part *part = word->parts; part; part = part->next)
		if (part->kind == PART_TEXT)
			append_literal(out, part, part == word->parts, splits);
		else
			append_part(shell, out, word, part, splits);
	shell->budget -= (long)(out->length / 64);
}

const char *word_expand_text(struct shell *shell, const struct word *word)
{
	AUTO_BUF struct buf text = { 0 };

	if (word)
		append_word(shell, &text, word, false);
	return region_text(shell->unit->region, &text);
}

static void split_fields(struct shell *shell, const char *text, struct fields *out)
{
	while (*(text += strspn(text, FIELD_END))) {
		char *field = region_alloc(shell->unit->region, strcspn(text, FIELD_END) + 1), *end = field;

		for (; *text && *text != *FIELD_END; text++)
			if (*text != *KEEP)
				*end++ = (char)(*text == *OPEN	  ? '{'
						: *text == *COMMA ? ','
						: *text == *CLOSE ? '}'
								  : *text);
		fields_add(shell, out, field);
	}
}

/* Adds a text for each alternative of the innermost group that closes first. Returns false if there is no group. */
static bool expand_group(char *text, struct strv *pending)
{
	char *open = NULL;

	for (char *at = text; (at = strpbrk(at, OPEN CLOSE)); at++) {
		if (*at == *OPEN) {
			open = at;
		} else if (open && memchr(open, *COMMA, (size_t)(at - open))) {
			for (char *item = open + 1; item <= at; item += strcspn(item, COMMA CLOSE) + 1)
				strv_addf(pending, "%.*s%.*s%s", (int)(open - text), text,
					  (int)strcspn(item, COMMA CLOSE), item, at + 1);
			return true;
		} else {
			open = NULL;
		}
	}
	return false;
}

void word_expand(struct shell *shell, const struct word *word, struct fields *out)
{
	AUTO_STRV struct strv texts = { 0 };
	AUTO_BUF struct buf text = { 0 };

	if (word->assigns) {
		fields_add(shell, out,
			   region_join(shell->unit->region, word->assigns, "=", word_expand_text(shell, word)));
		return;
	}
	append_word(shell, &text, word, true);
	strv_add_owned(&texts, buf_take(&text));
	for (size_t i = 0; i < texts.count; i++) {
		if (texts.count > MOST_ALTERNATIVES && strchr(texts.items[i], *COMMA))
			fields_add(shell, out, HOLE);
		else if (!expand_group(texts.items[i], &texts))
			split_fields(shell, texts.items[i], out);
	}
}
