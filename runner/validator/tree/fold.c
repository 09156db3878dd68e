/* Constant expressions: the ways in which code spells a name or a path without writing it down. */
#include <ctype.h>

#include "validator/tree/flow.h"

static const struct value *make(struct flow *flow, enum atom_kind kind, const struct buf *text)
{
	return value_make(&flow->values, kind, buf_text(text));
}

static const struct value *concatenate(struct flow *flow, const char *left, const char *between, const char *right,
				       enum atom_kind kind)
{
	AUTO_BUF struct buf text = { 0 };

	/* A part that is absolute starts the path afresh, but not in JavaScript's `path.join`. */
	if (!*left || (*between == '/' && *right == '/' && !flow->dialect->index_is_member))
		return value_make(&flow->values, kind, right);
	buf_puts(&text, left);
	buf_puts(&text, between);
	buf_puts(&text, right + (is_hole(*right) && *right == text.data[text.length - 1]));
	return make(flow, kind, &text);
}

const struct value *fold_concatenate(struct flow *flow, const struct value *left, const char *between,
				     const struct value *right, enum atom_kind kind)
{
	const struct value *texts = NULL;

	value_foreach (a, left)
		value_foreach (b, right)
			texts = JOIN(flow, texts,
				     concatenate(flow, atom_text(a->atom), between, atom_text(b->atom), kind));
	return texts;
}

/* Takes the next item of a list's text into `item`. Returns NULL after the last. */
static const char *next_item(const char *list, struct buf *item)
{
	size_t length = strcspn(list, ITEM_END);

	buf_truncate(item, 0);
	buf_append(item, list, length);
	return list[length] ? list + length + 1 : NULL;
}

/* Fills each `%s`, `%d` or `{}`. Anything finer is a hole. */
static const struct value *interpolate(struct flow *flow, const char *format, const char *slot,
				       const struct atom *given)
{
	AUTO_FREE char *items = xasprintf("%s%s", given->kind == ATOM_LIST ? given->text : atom_text(given),
					  given->kind == ATOM_LIST ? "" : ITEM_END);
	AUTO_BUF struct buf text = { 0 }, item = { 0 };

	for (const char *rest = items; *format; format++) {
		if (*format != *slot) {
			buf_putc(&text, *format);
		} else if ((format[1] == slot[1] || text_starts_with(format, "%d")) &&
			   (rest = next_item(rest, &item))) {
			buf_puts(&text, format[1] == 'd' && !is_known(buf_text(&item)) ? HOLE_LOCAL : buf_text(&item));
			format++;
		} else {
			buf_puts(&text, HOLE);
			break;
		}
	}
	return make(flow, ATOM_TEXT, &text);
}

const struct value *fold_altered(struct flow *flow, const struct atom *atom)
{
	bool is_constant = atom->kind == ATOM_TEXT && !strpbrk(atom->text, HOLE HOLE_LOCAL);

	return is_constant ? concatenate(flow, atom->text, "", HOLE_ALTERED, ATOM_TEXT) : flow->values.unknown;
}

static const struct value *combine(struct flow *flow, char op, const struct atom *a, const struct atom *b)
{
	if (a->kind == ATOM_NUMBER && b->kind == ATOM_NUMBER && is_known(a->text) && is_known(b->text) &&
	    (op == '+' || op == '-')) {
		long number = strtol(a->text, NULL, 10) + (op == '+' ? 1 : -1) * strtol(b->text, NULL, 10);

		return labs(number) <= INT32_MAX ? value_of_number(&flow->values, number) : flow->values.unknown;
	}
	if (op == '/' && (a->kind == ATOM_PATH || b->kind == ATOM_PATH || b->kind == ATOM_TEXT))
		return concatenate(flow, atom_text(a), "/", atom_text(b), ATOM_PATH);
	if (op == '*' && !flow->dialect->index_is_member)
		return fold_altered(flow, a);
	if (op == '%' && a->kind == ATOM_TEXT)
		return interpolate(flow, a->text, "%s", b);
	if (op == '+' && (a->kind == ATOM_TEXT || a->kind == ATOM_PATH || b->kind == ATOM_TEXT))
		return concatenate(flow, atom_text(a), "", atom_text(b), ATOM_TEXT);
	return flow->values.unknown;
}

const struct value *fold_binary(struct flow *flow, const char *op, const struct value *left, const struct value *right)
{
	const struct value *results = NULL;

	if (word_listed(op, "&& || ?? and or"))
		return JOIN(flow, left, right);
	if (!word_listed(op, "+ - * / %"))
		return flow->values.unknown;
	value_foreach (a, left)
		value_foreach (b, right)
			results = JOIN(flow, results, combine(flow, *op, a->atom, b->atom));
	return results;
}

const struct value *fold_list(struct flow *flow, const struct node *first_item)
{
	AUTO_BUF struct buf items = { 0 };

	for (const struct node *item = first_item; item; item = item->next) {
		if (item->kind == NODE_SPREAD || items.length > 4096)
			return flow->values.unknown;
		buf_puts(&items, value_text(item->value));
		buf_puts(&items, ITEM_END);
	}
	return make(flow, ATOM_LIST, &items);
}

const struct value *fold_items(struct flow *flow, const struct value *lists, long position)
{
	const struct value *items = NULL;
	AUTO_BUF struct buf item = { 0 };

	value_foreach (each, lists) {
		const char *rest = each->atom->kind == ATOM_LIST ? each->atom->text : "";
		bool found = each->atom->kind == ATOM_WALK || text_equal(each->atom->text, HOLE_LOCAL);

		if (found)
			items = JOIN(flow, items,
				     each->atom->kind == ATOM_WALK ? path_walk_item(flow, each->atom, position)
								   : &each->atom->alone);
		for (long i = 0; (rest = next_item(rest, &item)); i++) {
			if (position >= 0 && position != i)
				continue;
			items = JOIN(flow, items,
				     text_equal(item.data, HOLE) ? flow->values.unknown : make(flow, ATOM_TEXT, &item));
			found = true;
		}
		items = found ? items : JOIN(flow, items, flow->values.unknown);
	}
	return items;
}

/* The items of a list, or the characters of a string. */
static void take_apart(const struct atom *atom, struct strv *items)
{
	AUTO_BUF struct buf item = { 0 };

	for (const char *rest = atom->text; atom->kind == ATOM_LIST && (rest = next_item(rest, &item));)
		strv_add(items, buf_text(&item));
	for (const char *at = atom_text(atom); atom->kind != ATOM_LIST && *at; at++)
		strv_add_owned(items, xstrndup(*at & 0x80 && !is_hole(*at) ? HOLE : at, 1));
}

static const struct value *put_together(struct flow *flow, const struct strv *items, const char *between,
					enum atom_kind kind)
{
	AUTO_BUF struct buf text = { 0 };

	for (size_t i = 0; i < items->count; i++) {
		buf_puts(&text, items->items[i]);
		buf_puts(&text, kind == ATOM_LIST ? ITEM_END : i + 1 < items->count ? between : "");
	}
	return make(flow, kind, &text);
}

static const struct value *reverse(struct flow *flow, const struct atom *atom)
{
	AUTO_STRV struct strv items = { 0 };

	if (atom->kind != ATOM_TEXT && atom->kind != ATOM_LIST)
		return flow->values.unknown;
	take_apart(atom, &items);
	for (size_t i = 0; i < items.count / 2; i++)
		items.items[i] = TAKE_VALUE(items.items[items.count - 1 - i], items.items[i]);
	return put_together(flow, &items, "", atom->kind);
}

static const struct value *strip(struct flow *flow, const char *text)
{
	AUTO_BUF struct buf kept = { 0 };

	buf_puts(&kept, text + strspn(text, " \t\n"));
	while (kept.length > 0 && strchr(" \t\n", kept.data[kept.length - 1]))
		buf_truncate(&kept, kept.length - 1);
	return make(flow, ATOM_TEXT, &kept);
}

static const struct value *join_items(struct flow *flow, const struct atom *list, const char *between)
{
	AUTO_STRV struct strv items = { 0 };

	take_apart(list, &items);
	return put_together(flow, &items, between, ATOM_TEXT);
}

static const struct value *split(struct flow *flow, const struct atom *atom, const char *separator)
{
	AUTO_STRV struct strv items = { 0 };
	const char *rest = atom->text;

	if (!is_known(separator) || !is_known(rest))
		return flow->values.unknown;
	if (!*separator)
		take_apart(atom, &items);
	for (const char *end; *separator && (end = strstr(rest, separator)); rest = end + strlen(separator))
		strv_add_owned(&items, xstrndup(rest, (size_t)(end - rest)));
	if (*separator)
		strv_add(&items, rest);
	return put_together(flow, &items, "", ATOM_LIST);
}

static const struct value *change_case(struct flow *flow, const char *text, int (*change)(int))
{
	AUTO_BUF struct buf changed = { 0 };

	for (; *text; text++)
		buf_putc(&changed, (char)(is_hole(*text) ? *text : *text & 0x80 ? *HOLE : change(*text)));
	return make(flow, ATOM_TEXT, &changed);
}

static const struct value *replace(struct flow *flow, const struct atom *atom, const char *old, const char *new)
{
	const char *first = strstr(atom->text, old);

	/* The two languages differ over the second match. */
	if (!*old || strchr(new, '$') || (first && strstr(first + strlen(old), old) && flow->dialect->index_is_member))
		return flow->values.unknown;

	const struct atom *pieces = split(flow, atom, old)->atom;
	return pieces->kind == ATOM_LIST ? join_items(flow, pieces, new) : flow->values.unknown;
}

static const struct value *join_arguments(struct flow *flow, const struct node *call, const struct value *start,
					  const char *between, enum atom_kind kind)
{
	if (call->last->kind != NODE_ARGUMENTS)
		return flow->values.unknown;
	for (const struct node *part = call->last->first; part; part = part->next)
		start = fold_concatenate(flow, start, between, part->value, kind);
	return start;
}

const struct value *fold_method(struct flow *flow, const struct node *call, const struct atom *receiver,
				const char *method)
{
	const struct node *first = call_argument(flow, call, 0, ""), *second = call_argument(flow, call, 1, "");
	const struct value *given = flow_value(flow, first), *results = NULL;

	if (receiver->kind == ATOM_LIST && text_equal(method, "join"))
		return join_items(flow, receiver, first ? value_text(given) : ",");
	if (receiver->kind == ATOM_LIST)
		return word_listed(method, "reverse toReversed") ? reverse(flow, receiver) : NULL;
	if (word_listed(method, "toString decode encode resolve absolute") &&
	    (!first || word_matches(value_text(given), "utf8 utf-8 ascii")))
		return &receiver->alone;
	if (word_listed(method, "lower toLowerCase upper toUpperCase"))
		return change_case(flow, receiver->text, strstr(method, "ower") ? tolower : toupper);
	if (word_listed(method, "concat joinpath"))
		return join_arguments(flow, call, &receiver->alone, *method == 'j' ? "/" : "", receiver->kind);
	if (word_listed(method, "strip trim") && !first)
		return strip(flow, receiver->text);
	if (word_listed(method, "slice substring substr repeat"))
		return fold_altered(flow, receiver);
	if (text_equal(method, "format") && first && !second && strstr(receiver->text, "{0}"))
		return strchr(value_text(given = replace(flow, receiver, "{0}", value_text(given))), '{')
			       ? flow->values.unknown
			       : given;
	if (text_equal(method, "format") && first)
		return interpolate(flow, receiver->text, "{}", fold_list(flow, first)->atom);
	if (text_equal(method, "split") && first && !second)
		return split(flow, receiver, value_text(given));
	if (text_equal(method, "replace") && second && !second->next)
		return replace(flow, receiver, value_text(given), value_text(second->value));
	if (!text_equal(method, "join"))
		return path_method(flow, call, receiver, method);
	value_foreach (each, given)
		results = JOIN(flow, results, join_items(flow, each->atom, receiver->text));
	return results;
}

static const struct value *apply(struct flow *flow, enum behaviour behaviour, const struct atom *given)
{
	if (behaviour != DECODE)
		return behaviour == REVERSE ? reverse(flow, given) : path_apply(flow, behaviour, atom_text(given));
	/* A constant that has to be decoded is hidden on purpose. It is not worked out, but taken for the worst. */
	return given->kind >= ATOM_TEXT && !strchr(given->text, *HOLE)
		       ? value_make(&flow->values, ATOM_TEXT, HOLE_ALTERED)
		       : flow->values.unknown;
}

const struct value *fold_call(struct flow *flow, const struct node *call, const struct symbol_row *row)
{
	const char *keywords = row->behaviour < JOIN_PATH ? "path top pathname" : "";
	const struct value *results = NULL;

	if (row->behaviour == JOIN_PATH)
		return join_arguments(flow, call, value_make(&flow->values, ATOM_PATH, ""), "/", ATOM_PATH);
	value_foreach (each, flow_value(flow, call_argument(flow, call, 0, keywords)))
		results = JOIN(flow, results, apply(flow, row->behaviour, each->atom));
	return results;
}
