#include "config/yaml.h"

#include <yaml.h>

#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"

#define MOST_DIRECTIVES 100 /* libyaml compares each with all the others */

/* What a node amounts to once its aliases are expanded. */
struct weight {
	size_t values, text;
};

struct anchor {
	const struct node *node;
	struct weight weight;
	int height;
};

struct parse {
	yaml_parser_t parser;
	yaml_event_t event;
	struct node at; /* the place of the event */
	const char *name, *bytes;
	size_t length;
	struct node_pool *pool;
	struct buf stack;   /* the children of the collections that are open */
	struct buf anchors; /* of struct anchor */
	json_t *anchor_offsets;
	struct weight weight;
	int depth, deepest;
	struct error *err;
};

static PRINTF_LIKE(3) void *refuse(struct parse *parse, const struct node *at, const char *format, ...)
{
	char cause[512];

	FORMAT_ARGUMENTS(cause, format);
	error_record(parse->err, 0, "%s:%d:%d: %s", parse->name, at->line, at->column, cause);
	return NULL;
}

static struct node place_of_mark(yaml_mark_t mark)
{
	return (struct node){ .line = (int)mark.line + 1, .column = (int)mark.column + 1 };
}

static struct node place_of_offset(const struct parse *parse, size_t offset)
{
	struct node at = { .line = 1, .column = 1 };

	for (size_t i = 0; i < offset && i < parse->length; i++) {
		at.line += parse->bytes[i] == '\n';
		at.column = parse->bytes[i] == '\n' ? 1 : at.column + ((parse->bytes[i] & 0xc0) != 0x80);
	}
	return at;
}

/* What most often lies behind libyaml's complaint, going by the character that it stopped at. */
static const char *likely_cause(const struct parse *parse)
{
	size_t at = 0;

	for (size_t seen = 0; at < parse->length; at++)
		if ((parse->bytes[at] & 0xc0) != 0x80 && seen++ == parse->parser.problem_mark.index)
			break;
	/* libyaml takes a tab that begins a block's first line for indentation, unless it is told how deep that is. */
	if (at < parse->length && parse->bytes[at] == '\t')
		return text_equal(parse->parser.context, "while scanning a block scalar")
			       ? "; indent with spaces, or if the tab is part of the text, state the indentation, as in '|2'"
			       : "; indent with spaces, not tabs";
	if (text_starts_with(parse->bytes + at, "```"))
		return "; remove the Markdown fence";
	if (at < parse->length && parse->bytes[at] == ':')
		return "; check the indentation, and quote text that holds ': '";
	return "";
}

static void refuse_syntax(struct parse *parse)
{
	const yaml_parser_t *parser = &parse->parser;
	const char *problem = parser->problem ?: "out of memory";
	struct node at = place_of_mark(parser->problem_mark);

	if (parser->error == YAML_READER_ERROR) {
		at = place_of_offset(parse, parser->problem_offset);
		refuse(parse, &at, "%s%s", problem, strstr(problem, "UTF-8") ? "; save the file as UTF-8" : "");
	} else if (parser->context) {
		refuse(parse, &at, "not valid YAML: %s (%s from line %zu)%s", problem, parser->context,
		       parser->context_mark.line + 1, likely_cause(parse));
	} else {
		refuse(parse, &at, "not valid YAML: %s%s", problem, likely_cause(parse));
	}
}

static bool advance(struct parse *parse)
{
	yaml_event_delete(&parse->event);
	if (!yaml_parser_parse(&parse->parser, &parse->event)) {
		refuse_syntax(parse);
		return false;
	}
	parse->at = place_of_mark(parse->event.start_mark);
	return true;
}

static bool admit(struct parse *parse, struct weight more, int height)
{
	parse->weight.values += more.values;
	parse->weight.text += more.text;
	if (parse->depth + height > parse->deepest)
		parse->deepest = parse->depth + height;
	if (parse->deepest > YAML_MOST_DEPTH)
		return refuse(parse, &parse->at, "nested deeper than the limit of %d levels", YAML_MOST_DEPTH);
	if (parse->weight.values > YAML_MOST_VALUES)
		return refuse(parse, &parse->at, "over the limit of %d values, with aliases expanded",
			      YAML_MOST_VALUES);
	if (parse->weight.text > YAML_MOST_TEXT)
		return refuse(parse, &parse->at, "over the limit of %s of text, with aliases expanded",
			      units_size(YAML_MOST_TEXT).text);
	return true;
}

/* Any other tag would vanish silently, as the "!" of `code: ! true` does. */
static bool admit_tag(struct parse *parse, const yaml_char_t *tag)
{
	static const char *const known[] = { YAML_STR_TAG,  YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG,
					     YAML_NULL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG,	  NULL };

	return !tag || text_in((const char *)tag, known) ||
	       refuse(parse, &parse->at, "the tag '%.100s' is not supported; quote text that begins with '!'", tag);
}

static const struct node *read_scalar(struct parse *parse)
{
	const char *text = (const char *)parse->event.data.scalar.value;
	const yaml_char_t *tag = parse->event.data.scalar.tag;
	size_t length = parse->event.data.scalar.length;

	if (!admit_tag(parse, tag) || !admit(parse, (struct weight){ 1, length }, 0))
		return NULL;

	struct node *node = node_scalar(parse->pool, &parse->at, text, length);
	node->plain = parse->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
		      !text_equal((const char *)tag, YAML_STR_TAG);
	return node;
}

static const struct node *read_alias(struct parse *parse)
{
	const char *name = (const char *)parse->event.data.alias.anchor;
	json_int_t offset = json_get_int(parse->anchor_offsets, name, -1);
	struct anchor anchor;

	if (offset < 0)
		return refuse(parse, &parse->at, "the alias *%.100s has no complete anchor before it", name);
	memcpy(&anchor, parse->anchors.data + offset, sizeof anchor);
	return admit(parse, anchor.weight, anchor.height) ? anchor.node : NULL;
}

static bool is_merge_key(const struct node *key)
{
	return key->plain && text_equal(key->text, "<<");
}

/* Notes in `seen` the keys that a map spells out. */
static bool admit_key(struct parse *parse, const struct node *key, json_t *seen)
{
	if (key->kind != NODE_SCALAR)
		return refuse(parse, key, "a key must be text; quote a value that begins with '{{'");
	if (strlen(key->text) != key->count)
		return refuse(parse, key, "a key cannot hold a NUL character");
	if (json_object_get(seen, key->text) && !is_merge_key(key))
		return refuse(parse, key, "duplicate key '%.100s', first given on line %d", key->text,
			      (int)json_get_int(seen, key->text, 0));
	json_object_set_new_nocheck(seen, key->text, json_integer(key->line));
	return true;
}

/* Appends to `pairs` what `<<: source` brings in: each key that the map does not have yet. */
static bool merge(struct parse *parse, const struct node *source, json_t *seen, struct buf *pairs)
{
	if (source->kind == NODE_SCALAR)
		return refuse(parse, source, "'<<' takes a map or a list of maps, such as *name");
	for (size_t i = 0; i < source->count; i++) {
		if (source->kind == NODE_LIST) {
			if (!merge(parse, source->items[i], seen, pairs))
				return false;
		} else if (!json_object_get(seen, node_key(source, i)->text)) {
			json_object_set_new_nocheck(seen, node_key(source, i)->text, json_true());
			buf_append(pairs, &source->items[2 * i], 2 * sizeof(void *));
		}
	}
	return true;
}

static const struct node *make_map(struct parse *parse, const struct node *written)
{
	json_auto_t *seen = json_object();
	AUTO_BUF struct buf pairs = { 0 };

	for (size_t i = 0; i < written->count; i++)
		if (!admit_key(parse, node_key(written, i), seen))
			return NULL;
	for (size_t i = 0; i < written->count; i++) {
		if (!is_merge_key(node_key(written, i)))
			buf_append(&pairs, &written->items[2 * i], 2 * sizeof(void *));
		else if (!merge(parse, node_value(written, i), seen, &pairs))
			return NULL;
	}

	size_t count = pairs.length / (2 * sizeof(void *));
	struct node *map = node_map(parse->pool, written, count);
	memcpy(map->items, buf_text(&pairs), pairs.length);
	map->count = count;
	return map;
}

static const struct node *make_list(struct parse *parse, const struct node *written)
{
	struct node *list = node_list(parse->pool, written, written->count);

	for (size_t i = 0; i < written->count; i++)
		node_append(list, written->items[i]);
	return list;
}

static const struct node *read_node(struct parse *parse);

static const struct node *read_collection(struct parse *parse, bool is_map)
{
	const yaml_event_t *event = &parse->event;
	struct node written = parse->at;
	size_t base = parse->stack.length;

	if (!admit_tag(parse, is_map ? event->data.mapping_start.tag : event->data.sequence_start.tag) ||
	    !admit(parse, (struct weight){ 1, 0 }, 1))
		return NULL;
	parse->depth++;
	for (;;) {
		if (!advance(parse))
			return NULL;
		if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
			break;
		const struct node *child = read_node(parse);
		if (!child)
			return NULL;
		buf_append(&parse->stack, &child, sizeof(void *));
	}
	parse->depth--;
	written.items = (const struct node **)(buf_text(&parse->stack) + base);
	written.count = (parse->stack.length - base) / sizeof(void *) / (is_map ? 2 : 1);

	const struct node *node = is_map ? make_map(parse, &written) : make_list(parse, &written);
	buf_truncate(&parse->stack, base);
	return node;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
	if (event->type == YAML_SCALAR_EVENT)
		return event->data.scalar.anchor;
	return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
						       : event->data.sequence_start.anchor;
}

static const struct node *read_node(struct parse *parse)
{
	yaml_event_type_t type = parse->event.type;

	if (type == YAML_ALIAS_EVENT)
		return read_alias(parse);

	AUTO_FREE char *name = anchor_of(&parse->event) ? xstrdup((const char *)anchor_of(&parse->event)) : NULL;
	struct weight before = parse->weight;
	int deepest_before = TAKE_VALUE(parse->deepest, parse->depth);
	struct anchor anchor = {
		.node = type == YAML_SCALAR_EVENT ? read_scalar(parse)
						  : read_collection(parse, type == YAML_MAPPING_START_EVENT),
	};
	anchor.weight = (struct weight){ parse->weight.values - before.values, parse->weight.text - before.text };
	anchor.height = parse->deepest - parse->depth;
	if (deepest_before > parse->deepest)
		parse->deepest = deepest_before;
	if (name && anchor.node) {
		json_object_set_new_nocheck(parse->anchor_offsets, name,
					    json_integer((json_int_t)parse->anchors.length));
		buf_append(&parse->anchors, &anchor, sizeof anchor);
		/* An anchor takes as much memory as a value or two, so it counts too. */
		parse->weight.values++;
	}
	return anchor.node;
}

static bool admit_directives(struct parse *parse)
{
	size_t count = 0;

	for (size_t i = 1; i < parse->length; i++) {
		if (parse->bytes[i] != '%' || !strchr("\n\r\x85\xa8\xa9", parse->bytes[i - 1]) ||
		    ++count <= MOST_DIRECTIVES)
			continue;
		struct node at = place_of_offset(parse, i);
		return refuse(parse, &at, "over the limit of %d directives", MOST_DIRECTIVES);
	}
	return true;
}

static const struct node *read_stream(struct parse *parse)
{
	if (!admit_directives(parse))
		return NULL;
	while (parse->event.type != YAML_STREAM_END_EVENT) {
		bool starts = parse->event.type == YAML_DOCUMENT_START_EVENT;

		if (!advance(parse))
			return NULL;
		if (!starts)
			continue;
		const struct node *document = read_node(parse);
		if (!document)
			return NULL;
		if (!node_is_blank(document))
			buf_append(&parse->stack, &document, sizeof(void *));
	}
	return make_list(parse, &(struct node){ .line = 1,
						.column = 1,
						.count = parse->stack.length / sizeof(void *),
						.items = (const struct node **)buf_text(&parse->stack) });
}

int yaml_read(struct node_pool *pool, const char *bytes, size_t length, const char *name, const struct node **documents,
	      struct error *err)
{
	struct parse parse = { .name = name, .pool = pool, .err = err };
	AUTO_BUF struct buf text = { 0 };

	buf_append(&text, bytes, length);
	unicode_decode(&text);
	yaml_join_surrogates(&text);
	if (!yaml_parser_initialize(&parse.parser))
		return error_set(err, ENOMEM, "cannot read %s", name);
	parse.bytes = buf_text(&text);
	parse.length = text.length;
	parse.anchor_offsets = json_object();
	yaml_parser_set_encoding(&parse.parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&parse.parser, (const unsigned char *)parse.bytes, parse.length);
	*documents = read_stream(&parse);
	yaml_event_delete(&parse.event);
	yaml_parser_delete(&parse.parser);
	json_decref(parse.anchor_offsets);
	buf_free(&parse.anchors);
	buf_free(&parse.stack);
	return *documents ? 0 : error_result(err);
}

void yaml_append_quoted(struct buf *out, const char *text)
{
	buf_putc(out, '"');
	for (size_t left = strlen(text), size; left > 0; text += size, left -= size) {
		uint32_t c = 0xfffd;

		size = utf8_decode(text, left, &c) ?: 1;
		if (c == '"' || c == '\\')
			buf_printf(out, "\\%c", (char)c);
		else if (c < 0x20 || (c >= 0x7f && c <= 0xa0) || (c >= 0x2028 && c <= 0x206f) ||
			 (c >= 0xfeff && c <= 0xffff))
			buf_printf(out, "\\u%04x", c);
		else
			utf8_encode(out, c);
	}
	buf_putc(out, '"');
}
