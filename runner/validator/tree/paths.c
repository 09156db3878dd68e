/* Constant expressions whose values are paths, or the entries of a folder. */
#include "validator/places.h"
#include "validator/tree/flow.h"

static const struct value *make(struct flow *flow, enum atom_kind kind, const char *first, const char *second)
{
	AUTO_FREE char *text = xasprintf("%s%s", first, second);

	return value_make(&flow->values, kind, text);
}

static const struct value *expand_home(struct flow *flow, const char *path)
{
	if (*path != '~' && !text_starts_with(path, "$HOME"))
		return make(flow, ATOM_PATH, path, "");
	return make(flow, ATOM_PATH, SOME_HOME, strchrnul(path, '/'));
}

/* A list whose one item stands for every match of the pattern. */
static const struct value *matches(struct flow *flow, const char *pattern)
{
	return make(flow, ATOM_LIST, pattern,
		    *pattern && strchr(pattern, '\0')[-1] == '*' ? HOLE ITEM_END : "*" HOLE ITEM_END);
}

const struct value *path_walk_item(struct flow *flow, const struct atom *walk, long position)
{
	if (position < 0)
		return &walk->alone;
	return position == 0 ? make(flow, ATOM_PATH, walk->text, "/" ANY_ENTRY) : matches(flow, "*");
}

const struct value *path_method(struct flow *flow, const struct node *call, const struct atom *receiver,
				const char *method)
{
	const char *pattern = value_text(flow_value(flow, call_argument(flow, call, 0, "")));

	if (text_equal(method, "expanduser"))
		return expand_home(flow, receiver->text);
	if (text_equal(method, "walk"))
		return make(flow, ATOM_WALK, receiver->text, "");
	if (!word_listed(method, "iterdir glob rglob"))
		return NULL;

	AUTO_FREE char *below = xasprintf("%s/%s", receiver->text, *method == 'i' ? "*" : pattern);
	return matches(flow, below);
}

const struct value *path_apply(struct flow *flow, enum behaviour behaviour, const char *path)
{
	switch (behaviour) {
	case PARENT_PATH:
		return is_known(path) ? make(flow, ATOM_PATH, path, *path ? "/.." : "..") : flow->values.unknown;
	case EXPAND_HOME:
		return expand_home(flow, path);
	case LIST_NAMES:
		return matches(flow, "*");
	case LIST_ENTRIES:
		return make(flow, ATOM_LIST, path, "/" ANY_ENTRY ITEM_END);
	case LIST_MATCHES:
		return matches(flow, path);
	default:
		return make(flow, ATOM_WALK, path, "");
	}
}

const struct value *path_member(struct flow *flow, const struct atom *owner, const char *name)
{
	if (owner->kind != ATOM_PATH && owner->kind != ATOM_TEXT)
		return NULL;
	if (text_equal(name, "parent"))
		return path_apply(flow, PARENT_PATH, owner->text);
	/* Of an entry of `os.scandir`, and of a temporary folder. */
	return text_equal(name, "path") || (text_equal(name, "name") && text_equal(owner->text, "/tmp/" HOLE))
		       ? &owner->alone
		       : NULL;
}
