#include "validator/tree/values.h"

#include <stdio.h>

#define MOST_TEXTS 24
#define MOST_ATOMS 200
#define LONGEST_TEXT 4096
#define LONGEST_NAME 256

/* The space in the table of atoms for the rows that apply to any object. */
#define ANY_OBJECT (ATOM_LIST + 1)

static const struct symbol_row no_row = { 0 };

static struct atom *intern(struct values *values, enum atom_kind kind, const char *text)
{
	struct dict_entry *entry = dict_put(&values->atoms, values->unit->region, kind, text);

	if (!entry->value) {
		struct atom *atom = REGION_NEW(values->unit->region, struct atom);

		*atom = (struct atom){ .alone = { atom }, .kind = kind, .text = entry->name, .row = &no_row };
		entry->value = atom;
	}
	return entry->value;
}

const struct value *value_make(struct values *values, enum atom_kind kind, const char *text)
{
	if (strnlen(text, LONGEST_TEXT + 1) <= LONGEST_TEXT)
		return &intern(values, kind, text)->alone;

	AUTO_FREE char *cut = xasprintf("%.*s" HOLE, LONGEST_TEXT - 1, text);
	return kind == ATOM_LIST ? values->unknown : &intern(values, kind, cut)->alone;
}

static const struct value *add_atom(struct values *values, const struct value *set, const struct atom *atom)
{
	size_t count = 0, texts = 0;
	bool has_unknown = false;

	value_foreach (each, set) {
		if (each->atom == atom)
			return set;
		count++;
		texts += each->atom->kind >= ATOM_TEXT;
		has_unknown = has_unknown || each->atom->kind == ATOM_UNKNOWN;
	}
	if (atom->kind >= ATOM_TEXT && texts >= MOST_TEXTS) {
		if (has_unknown)
			return set;
		atom = values->unknown->atom;
	}
	if (count >= MOST_ATOMS) {
		unit_doubt(values->unit, 0, "a name can stand for too many things to follow");
		return set;
	}

	struct value *larger = REGION_NEW(values->unit->region, struct value);
	*larger = (struct value){ atom, set };
	return larger;
}

const struct value *value_join(struct values *values, const struct value *first, const struct value *second)
{
	if (!first || first == second)
		return second;
	value_foreach (each, second)
		first = add_atom(values, first, each->atom);
	return first;
}

bool value_has(const struct value *value, enum atom_kind kind)
{
	value_foreach (each, value)
		if (each->atom->kind == kind)
			return true;
	return false;
}

const char *atom_text(const struct atom *atom)
{
	return atom->kind >= ATOM_TEXT && atom->kind <= ATOM_NUMBER ? atom->text : HOLE;
}

const char *value_text(const struct value *value)
{
	if (value && !value->next)
		return atom_text(value->atom);
	value_foreach (each, value)
		if (atom_text(each->atom)[strspn(atom_text(each->atom), "0123456789" HOLE_LOCAL)])
			return HOLE;
	return value ? HOLE_LOCAL : HOLE;
}

static void add_symbol(struct values *values, const char *name, const struct symbol_row *row)
{
	size_t length = strlen(name);

	if (text_starts_with(name, "*.")) {
		dict_put(&values->atoms, values->unit->region, ANY_OBJECT, name + 2)->value = (void *)row;
		return;
	}
	for (size_t i = 1; i < length; i++)
		if (name[i] == '.' || name[i] == '(')
			intern(values, ATOM_SYMBOL, region_copy(values->unit->region, name, i));
	if (text_ends_with(name, ".*")) {
		intern(values, ATOM_SYMBOL, region_copy(values->unit->region, name, length - 2))->members = row;
		return;
	}

	struct atom *atom = intern(values, ATOM_SYMBOL, name);
	atom->root = atom->root || row->behaviour == ROOT;
	atom->powerful = atom->powerful || row->behaviour == ROOT || row->behaviour == POWERFUL;
	if (row->behaviour != POWERFUL)
		atom->row = row;
}

static void add_row(struct values *values, const struct symbol_row *row)
{
	char name[LONGEST_NAME], *tail = name;

	for (const char *word = row->names; *word;) {
		size_t length = strcspn(word, " ");

		if (word[length - 1] == ':') {
			tail = stpcpy(mempcpy(name, word, length - 1), ".");
		} else {
			*(char *)mempcpy(tail, word, length) = '\0';
			add_symbol(values, name, row);
		}
		word += length + (word[length] == ' ');
	}
}

void values_start(struct values *values, struct unit *unit, const struct symbol_row *table)
{
	enum rule_id rule;
	const char *name;

	*values = (struct values){ .unit = unit };
	values->unknown = value_make(values, ATOM_UNKNOWN, "");
	values->foreign = value_make(values, ATOM_FOREIGN, "");
	values->function = value_make(values, ATOM_FUNCTION, "");
	values->network = value_make(values, ATOM_NETWORK, "");
	values->process = value_make(values, ATOM_PROCESS, "");
	for (; table->names; table++)
		add_row(values, table);
	for (size_t i = 0; (name = policy_next_symbol(unit->analysis->policy, unit->language, &i, &rule));) {
		struct symbol_row *row = REGION_NEW(unit->region, struct symbol_row);

		row->rule = rule;
		add_symbol(values, name + (text_starts_with(name, "builtins.") ? strlen("builtins.") : 0), row);
	}
}

const struct value *symbol_global(struct values *values, const char *name)
{
	const struct atom *atom = dict_get(&values->atoms, ATOM_SYMBOL, name);

	if (atom && atom->row->behaviour == ALIAS)
		atom = dict_get(&values->atoms, ATOM_SYMBOL, atom->row->detail);
	if (atom && atom->row->behaviour == CONSTANT)
		return value_make(values, ATOM_PATH, atom->row->detail);
	return atom ? &atom->alone : NULL;
}

const struct value *symbol_member(struct values *values, const struct atom *owner, const char *name)
{
	char whole[LONGEST_NAME];

	if (owner->root)
		return symbol_global(values, name);
	snprintf(whole, sizeof whole, "%s.%s", owner->text, name);

	const struct value *known = symbol_global(values, whole);
	if (known || !owner->members)
		return known ?: owner->stands_for_members ? &owner->alone : NULL;

	struct atom *atom = intern(values, ATOM_SYMBOL, whole);
	atom->row = owner->members;
	atom->stands_for_members = true;
	return &atom->alone;
}

const struct value *symbol_result(struct values *values, const struct atom *function)
{
	char whole[LONGEST_NAME];

	snprintf(whole, sizeof whole, "%s()", function->text);
	return symbol_global(values, whole);
}

const struct symbol_row *symbol_on_any_object(const struct values *values, const char *name)
{
	return dict_get(&values->atoms, ANY_OBJECT, name);
}
