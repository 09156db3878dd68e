#include "agent/reply.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"

#define SPACE " \t\r\n"
#define MOST_BLOCKS 32
#define MOST_OBJECT_STARTS 16

struct block {
	char tag[24];
	struct buf body;
};

/* Markdown, as far as we need it. */
struct markdown {
	struct block blocks[MOST_BLOCKS];
	size_t count;
	struct buf prose; /* the first line outside the blocks */
	bool unclosed;
};

/* A block in any other, such as SQL, is not the program. */
static const struct language *model_language(const char *name)
{
	return language_if_validated(language_named(name));
}

static void markdown_free(struct markdown *markdown)
{
	for (size_t i = 0; i < markdown->count; i++)
		buf_free(&markdown->blocks[i].body);
	buf_free(&markdown->prose);
}

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line == '\n');
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, SPACE)];
}

/* The length of the run of backticks or tildes at `at`, if it is long enough for a fence. */
static size_t fence_length(const char *at)
{
	size_t length = strspn(at, *at == '~' ? "~" : "`");

	return length >= 3 ? length : 0;
}

/* A fence that is indented further than CommonMark allows is part of the code, as in a docstring. */
static bool closes(const char *line, const char *fence, size_t indent)
{
	size_t own_indent = strspn(line, " \t");
	const char *mark = line + own_indent, *rest = mark + fence_length(mark);

	rest += strspn(rest, " \t\r");
	return own_indent < indent + 4 && *mark == *fence && fence_length(mark) >= fence_length(fence) &&
	       (!*rest || *rest == '\n');
}

/* Returns the line after the block, or NULL if it is never closed. */
static const char *read_block(const char *fence, size_t indent, struct block *block)
{
	const char *tag = fence + fence_length(fence);

	tag += strspn(tag, " \t{.");
	for (size_t i = 0; i + 1 < sizeof block->tag && isalnum((unsigned char)tag[i]); i++)
		block->tag[i] = tag[i];
	for (const char *line = next_line(fence); *line; line = next_line(line)) {
		size_t margin = strspn(line, " \t"), length = strcspn(line, "\n");

		if (closes(line, fence, indent))
			return next_line(line);
		margin = margin < indent ? margin : indent;
		buf_append(&block->body, line + margin,
			   length - margin - (length > margin && line[length - 1] == '\r'));
		buf_putc(&block->body, '\n');
	}
	return NULL;
}

/* The fence that opens a block on this line: at its start, or after a sentence and a colon. NULL if there is none. */
static const char *opening_fence(const char *line)
{
	const char *start = line + strspn(line, " \t"), *end = line + strcspn(line, "\n");
	const char *after_colon = memmem(start, (size_t)(end - start), ": ```", 5);
	const char *fence = fence_length(start) || !after_colon ? start : after_colon + 2;
	const char *tag = fence + fence_length(fence);

	return tag > fence && !memchr(tag, '`', (size_t)(end - tag)) ? fence : NULL;
}

static void read_markdown(const char *text, struct markdown *markdown)
{
	for (const char *line = text; line && *line && markdown->count < MOST_BLOCKS;) {
		size_t indent = strspn(line, " \t");
		const char *start = line + indent, *fence = opening_fence(line);

		if (!markdown->prose.length)
			buf_append(&markdown->prose, start, fence ? (size_t)(fence - start) : strcspn(start, "\r\n"));
		line = fence ? read_block(fence, indent, &markdown->blocks[markdown->count++]) : next_line(line);
		markdown->unclosed = !line;
	}
}

/* Models often leave line breaks and tabs unescaped inside the strings of their JSON. */
static void escape_controls(const char *text, struct buf *out)
{
	bool quoted = false;

	for (; *text; text++) {
		if (quoted && (unsigned char)*text < ' ') {
			buf_printf(out, "\\u%04x", (unsigned)*text);
			continue;
		}
		quoted ^= *text == '"';
		if (quoted && *text == '\\' && text[1])
			buf_putc(out, *text++);
		buf_putc(out, *text);
	}
}

/* The JSON object with a `code` that `text` begins with, or NULL. */
static json_t *leading_object(const char *text)
{
	AUTO_BUF struct buf mended = { 0 };

	text += strspn(text, SPACE);
	if (*text != '{')
		return NULL;
	escape_controls(text, &mended);

	json_auto_t *object = json_loadb(mended.data, mended.length, JSON_DISABLE_EOF_CHECK, NULL);
	return json_is_string(json_object_get(object, "code")) ? TAKE(object) : NULL;
}

/* Only an object that begins a line or follows a colon counts, so that one in bare code is left alone. */
static json_t *object_amid_prose(const char *text)
{
	const char *brace = text;

	for (int tries = 0; tries < MOST_OBJECT_STARTS && (brace = strchr(brace + 1, '{')); tries++) {
		bool set_off = brace[-1] == '\n' || (brace - text >= 2 && text_starts_with(brace - 2, ": "));
		json_t *object = set_off ? leading_object(brace) : NULL;

		if (object)
			return object;
	}
	return NULL;
}

static void take_member(const json_t *object, const char *const *keys, struct buf *out)
{
	__attribute__((cleanup(markdown_free))) struct markdown markdown = { 0 };
	const char *text = NULL;

	for (; *keys && !text; keys++)
		text = json_get_text(object, *keys, NULL);
	if (text && fence_length(text + strspn(text, SPACE)))
		read_markdown(text, &markdown);
	buf_puts(out, markdown.count ? buf_text(&markdown.blocks[0].body) : text ?: "");
}

static int from_object(const json_t *object, struct draft *draft, struct error *err)
{
	const char *name = json_get_text(object, "language", "");

	take_member(object, (const char *const[]){ "code", NULL }, &draft->code);
	take_member(object, (const char *const[]){ "tests", "test_code", "testCode", NULL }, &draft->tests);
	take_member(object, (const char *const[]){ "description", "explanation", NULL }, &draft->description);
	draft->language = model_language(name);
	if (*name && !draft->language)
		return error_fail(err, "the reply is in '%.40s', which cannot be run here", name);
	return 0;
}

static bool block_is(const struct block *block, const struct language *language)
{
	return language ? model_language(block->tag) == language : !*block->tag;
}

/* Other blocks may show how to install or call the program, or what it prints, so the language's own comes first. */
static const struct block *choose_block(const struct markdown *markdown, const struct language *asked)
{
	const struct block *end = markdown->blocks + markdown->count;

	for (const struct block *block = markdown->blocks; block < end; block++)
		if (block_is(block, asked ?: languages))
			return block;
	for (const struct block *block = markdown->blocks; block < end; block++)
		if (!*block->tag || model_language(block->tag))
			return block;
	return NULL;
}

static int from_blocks(const struct markdown *markdown, const struct language *asked, struct draft *draft,
		       struct error *err)
{
	const struct block *chosen = choose_block(markdown, asked);

	if (!chosen)
		return error_fail(err, "the reply holds no block of code in a language that can be run here");
	draft->language = model_language(chosen->tag);
	buf_puts(&draft->code, buf_text(&chosen->body));
	buf_puts(&draft->description, buf_text(&markdown->prose));
	for (const struct block *block = chosen + 1; block < markdown->blocks + markdown->count && !draft->tests.length;
	     block++)
		if (block_is(block, draft->language))
			buf_puts(&draft->tests, buf_text(&block->body));
	return 0;
}

static int find_program(const char *text, const struct language *asked, struct draft *draft, struct error *err)
{
	__attribute__((cleanup(markdown_free))) struct markdown markdown = { 0 };
	json_auto_t *object = leading_object(text);

	if (!object)
		read_markdown(text, &markdown);
	for (size_t i = 0; i < markdown.count && !object && !model_language(markdown.blocks[i].tag); i++)
		object = leading_object(buf_text(&markdown.blocks[i].body));
	if (!object && markdown.count == 0)
		object = object_amid_prose(text);
	if (object)
		return from_object(object, draft, err);
	if (markdown.unclosed)
		return error_fail(err, "the reply ends inside a block of code, so it may have been cut off");
	if (markdown.count > 0)
		return from_blocks(&markdown, asked, draft, err);
	/* As Python, such an object would be a valid program that does nothing. */
	if (*text == '{' && strchr("\"'}", text[1 + strspn(text + 1, SPACE)]))
		return error_fail(err, "the reply is not a valid JSON object with the program in \"code\"");
	buf_puts(&draft->code, text);
	return 0;
}

/* The first `tag` that is not in a string, as it is in a program that strips such tags; or NULL. */
static const char *find_unquoted(const char *text, const char *tag)
{
	bool quoted = false;

	for (const char *at = text; *at; at++) {
		if (!quoted && text_starts_with(at, tag) && !strchr("\"'\\/", at[strlen(tag)] ?: ' '))
			return at;
		quoted = *at != '\n' && quoted != (*at == '"');
		at += *at == '\\' && at[1];
	}
	return NULL;
}

/*
 * Some servers leave a model's reasoning, with its discarded drafts, in front of the answer. Where the chat template
 * wrote the opening tag as the end of the prompt, the reply holds only the closing one.
 */
static const char *skip_reasoning(const char *text)
{
	static const char *const tags[][2] = { { "<think>", "</think>" },
					       { "<thinking>", "</thinking>" },
					       { "[THINK]", "[/THINK]" } };

	text += strspn(text, SPACE);
	for (size_t i = 0; i < COUNT_OF(tags); i++) {
		const char *open = strstr(text, tags[i][0]), *close = find_unquoted(text, tags[i][1]);

		if (open == text && !close)
			close = strstr(text, tags[i][1]);
		if (open == text && !close)
			return "";
		/* A pair further on belongs to the answer. */
		if (close && (open == text || !open || open > close)) {
			close += strlen(tags[i][1]);
			return close + strspn(close, SPACE);
		}
	}
	return text;
}

int reply_parse(const char *text, size_t length, const struct language *language, struct draft *draft,
		struct error *err)
{
	AUTO_BUF struct buf whole = { 0 };

	if (length > 0 && memchr(text, '\0', length))
		return error_fail(err, "the reply holds a NUL character");
	utf8_append_lossy(&whole, text, length);

	const char *answer = skip_reasoning(buf_text(&whole));
	if (!*answer)
		return error_fail(err, "the reply is empty");
	if (find_program(answer, language, draft, err) < 0)
		return error_result(err);
	if (is_blank(buf_text(&draft->code)))
		return error_fail(err, "the program in the reply is empty");
	if (language && draft->language && draft->language != language)
		return error_fail(err, "the reply is in %s, but %s was asked for", draft->language->name,
				  language->name);
	draft->language = draft->language ?: language ?: language_if_validated(language_of_shebang(draft->code.data)) ?: languages;
	if (is_blank(buf_text(&draft->tests)))
		buf_free(&draft->tests);
	return 0;
}

void draft_free(struct draft *draft)
{
	buf_free(&draft->code);
	buf_free(&draft->tests);
	buf_free(&draft->description);
	draft->language = NULL;
}
