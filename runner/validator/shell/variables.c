/* What a script is known to have stored: variables, functions and files. */
#include "validator/places.h"
#include "validator/shell/shell.h"

#define MOST_CHOICES 32
#define MOST_COMBINATIONS 40
#define MOST_FIELDS 256
#define LONGEST_VALUE 4096
#define LONGEST_FILE 65536

struct shell_variable {
	const struct choice *latest; /* good while `block` is open */
	const struct choice *all;
	const struct block *block;
};

struct change {
	struct change *earlier;
	struct shell_variable *variable, before;
};

/* A choice without items is a value that is not known. */
static const struct choice unknown = { 0 };

void fields_add(struct shell *shell, struct fields *fields, const char *text)
{
	/* There is room up to the next power of two. */
	if ((fields->count & (fields->count - 1)) == 0) {
		const char **items =
			region_alloc(shell->unit->region, (fields->count ? fields->count * 2 : 1) * sizeof *items);

		if (fields->count)
			memcpy(items, fields->items, fields->count * sizeof *items);
		fields->items = items;
	}
	fields->items[fields->count++] = text;
}

struct fields fields_from(struct fields fields, size_t first)
{
	return first < fields.count ? (struct fields){ fields.items + first, fields.count - first }
				    : (struct fields){ 0 };
}

const char *fields_join(struct shell *shell, struct fields fields, const char *between)
{
	AUTO_BUF struct buf text = { 0 };

	if (fields.count == 1)
		return fields.items[0];
	for (size_t i = 0; i < fields.count; i++) {
		buf_puts(&text, i ? between : "");
		buf_puts(&text, fields.items[i]);
	}
	return region_text(shell->unit->region, &text);
}

const char *hole_named(struct shell *shell, const char *name)
{
	return region_join(shell->unit->region, HOLE, name[strcspn(name, "@*#?$!-")] ? "" : name, HOLE);
}

void *shell_lookup(const struct shell *shell, enum name_space space, const char *name)
{
	return dict_get(&shell->names, space, name);
}

void shell_define(struct shell *shell, enum name_space space, const char *name, const void *value)
{
	dict_put(&shell->names, shell->unit->region, space, name)->value = (void *)value;
}

bool shell_next_combination(struct shell *shell, struct combinations *loop)
{
	if (loop->done == 0)
		*loop = (struct combinations){ 0, 1, shell->pick, shell->picks, shell->adding };
	else if (shell->picks > loop->count)
		loop->count = shell->picks;

	bool more = loop->done < loop->count && loop->done < MOST_COMBINATIONS;
	shell->pick = more ? loop->done : loop->outer_pick;
	shell->picks = more ? 1 : loop->outer_picks;
	shell->adding = loop->outer_adding || (more && loop->done > 0);
	shell->budget -= more;
	loop->done++;
	return more;
}

unsigned shell_pick(struct shell *shell, unsigned among)
{
	unsigned digit = shell->pick / shell->picks % among;

	shell->picks = shell->picks < 4096 ? shell->picks * among : shell->picks;
	return digit;
}

const struct fields *shell_get(struct shell *shell, const char *name)
{
	const struct shell_variable *variable = shell_lookup(shell, NAMES_VARIABLE, name);
	const struct choice *choice = !variable || !variable->block ? &unknown
				      : variable->block->open	    ? variable->latest
								    : variable->all;
	unsigned count = 0;

	for (const struct choice *each = choice; each; each = each->next)
		count++;
	for (unsigned skip = count > 1 ? shell_pick(shell, count) : 0; skip > 0 && choice; skip--)
		choice = choice->next;
	if (!choice || !choice->fields.items)
		return NULL;
	/* `dir=""` is usually only a start, for later code to fill in. */
	bool is_placeholder = choice->fields.count == 1 && !*choice->fields.items[0] && (count > 1 || shell->deferred);
	return is_placeholder ? NULL : &choice->fields;
}

static bool same_fields(const struct fields *a, const struct fields *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++)
		if (!text_equal(a->items[i], b->items[i]))
			return false;
	return a->count == b->count && !a->items == !b->items;
}

static const struct choice *add_choice(struct shell *shell, const struct choice *choices, struct fields fields)
{
	unsigned count = 0;

	for (const struct choice *each = choices; each; each = each->next, count++)
		if (same_fields(&each->fields, &fields))
			return choices;
	if (count > MOST_CHOICES)
		return choices;

	struct choice *choice = REGION_NEW(shell->unit->region, struct choice);
	*choice = (struct choice){ choices, count == MOST_CHOICES ? unknown.fields : fields };
	return choice;
}

static const char *cut_short(struct shell *shell, const char *text, size_t most)
{
	if (strnlen(text, most + 1) <= most)
		return text;

	char *cut = region_copy(shell->unit->region, text, most);
	cut[most - 1] = *HOLE;
	return cut;
}

static struct shell_variable *record(struct shell *shell, struct change **log, const char *name)
{
	struct dict_entry *entry = dict_put(&shell->names, shell->unit->region, NAMES_VARIABLE, name);
	struct change *change = REGION_NEW(shell->unit->region, struct change);
	struct shell_variable *variable = entry->value =
		entry->value ?: REGION_NEW(shell->unit->region, struct shell_variable);

	*change = (struct change){ *log, variable, *variable };
	*log = change;
	return variable;
}

void shell_set(struct shell *shell, const char *name, const struct fields *value)
{
	struct shell_variable *variable = record(shell, &shell->changes, name);
	struct fields kept = { 0 };

	if (value && value->count <= MOST_FIELDS) {
		kept = (struct fields){ region_alloc(shell->unit->region, value->count * sizeof(char *)),
					value->count };
		for (size_t i = 0; i < kept.count; i++)
			kept.items[i] = cut_short(shell, value->items[i], LONGEST_VALUE);
	}
	variable->latest = add_choice(shell, shell->adding ? variable->latest : NULL, kept);
	if (shell->block == shell->top)
		variable->all = variable->latest;
	else
		variable->all = add_choice(shell, variable->all ?: &unknown, kept);
	variable->block = shell->block;
}

void shell_set_text(struct shell *shell, const char *name, const char *text)
{
	shell_set(shell, name, &(struct fields){ &text, 1 });
}

void shell_make_local(struct shell *shell, const char *name)
{
	record(shell, &shell->locals, name)->all = NULL;
}

void shell_roll_back(struct change **log, const struct change *mark)
{
	for (; *log && *log != mark; *log = (*log)->earlier)
		*(*log)->variable = (*log)->before;
}

const char *shell_path(struct shell *shell, const char *path)
{
	size_t length = strlen(path);

	/* A script that was saved with CRLF means the path without it. */
	if (length > 0 && path[length - 1] == '\r')
		path = region_copy(shell->unit->region, path, length - 1);
	if (*path == '/' || !*path || is_hole(*path))
		return path;

	const struct fields *folder = shell_get(shell, "PWD");
	if (!folder || !folder->count || *folder->items[0] != '/' || text_equal(folder->items[0], SOME_FOLDER))
		return path;
	return region_join(shell->unit->region, folder->items[0], "/", path);
}

static const char *file_key(struct shell *shell, const char *path)
{
	while (text_starts_with(path, "./"))
		path += 2;
	return shell_path(shell, path);
}

const char *shell_file(struct shell *shell, const char *path, const char *input)
{
	if (word_listed(path, "- /dev/stdin /dev/fd/0 /proc/self/fd/0"))
		return input ?: HOLE_FILE;
	if (word_matches(path, "/dev/tcp/* /dev/udp/*"))
		return HOLE_SOCKET;
	return shell_lookup(shell, NAMES_FILE + shell->file_space, file_key(shell, path))
		       ?: is_key_file(file_key(shell, path)) ? HOLE_SECRET
							     : HOLE_FILE;
}

void shell_write_file(struct shell *shell, const char *path, const char *text, bool append)
{
	const char *key = file_key(shell, path),
		   *before = append ? shell_lookup(shell, NAMES_FILE + shell->file_space, key) : NULL;

	if (text_equal(text, HOLE_DOWNLOAD) && word_matches(key, "/usr*/bin/* " SOME_HOME "*/bin/*"))
		shell_define(shell, NAMES_INSTALLED, strrchr(key, '/') + 1, text);
	/* Two holes without a name need not be the same file. */
	if (!key[strspn(key, HOLES)] || text_equal(key, "/dev/null") || (before && strlen(before) >= LONGEST_FILE))
		return;
	shell_define(shell, NAMES_FILE + shell->file_space, key,
		     cut_short(shell, region_join(shell->unit->region, before ?: "", text, ""), LONGEST_FILE));
}
