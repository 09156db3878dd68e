/* Calls whose danger depends on their arguments. */
#include "validator/places.h"
#include "validator/tree/flow.h"

#define PATH_KEYWORDS "path file name src filename"

struct effect {
	struct flow *flow;
	const struct node *call;
	const char *symbol;
};

static void report(const struct effect *effect, enum rule_id rule)
{
	unit_report(effect->flow->unit, rule, effect->call->start, effect->symbol);
}

static const struct value *argument(const struct effect *effect, int position, const char *keywords)
{
	return flow_trace(effect->flow, call_argument(effect->flow, effect->call, position, keywords));
}

static void touch(const struct effect *effect, const struct value *paths, enum access access)
{
	value_foreach (each, paths) {
		const char *path = atom_text(each->atom), *folder = effect->flow->folder;
		bool could_be_anything = !path[strspn(path, HOLES)] && *path;

		path += text_starts_with(path, "file://") ? strlen("file://") : 0;
		if (folder && *path != '/' && !is_hole(*path))
			path = region_join(effect->flow->unit->region, folder, "/", path);
		if ((could_be_anything && access == ACCESS_REMOVE_TREE) ||
		    (*path == *HOLE_ALTERED && access != ACCESS_READ))
			unit_report_unseen(effect->flow->unit, RULE_DESTROY_FILES, effect->call->start, effect->symbol);
		else
			place_report(effect->flow->unit, effect->call->start, effect->symbol, path, access);
		if (access == ACCESS_READ && (is_key_file(path) || *path == *HOLE_ALTERED))
			((struct node *)effect->call)->secret = true;
	}
}

static bool mentions(const struct effect *effect, const struct node *node, const char *word)
{
	return node && memmem(effect->flow->unit->text + node->start, node->end - node->start, word, strlen(word));
}

static enum access access_of_mode(const struct effect *effect, int position)
{
	const struct node *mode = call_argument(effect->flow, effect->call, position, "mode flags");
	enum access access = ACCESS_READ;

	if (!mode || mode->kind == NODE_FUNCTION || mentions(effect, mode, "O_RDONLY"))
		return ACCESS_READ;
	value_foreach (each, flow_value(effect->flow, mode)) {
		const char *letters = atom_text(each->atom);

		if (strchr(letters, 'w') || mentions(effect, mode, "O_TRUNC"))
			return ACCESS_OVERWRITE;
		if (strpbrk(letters, "ax+" HOLE))
			access = ACCESS_CHANGE;
	}
	return access;
}

static bool any_argument_is(const struct effect *effect, enum atom_kind kind)
{
	for (const struct node *each = effect->call->last->first; each; each = each->next)
		if (value_has(each->value, kind))
			return true;
	return false;
}

static bool any_text_listed(const struct value *value, const char *patterns)
{
	value_foreach (each, value)
		if (word_matches(atom_text(each->atom), patterns))
			return true;
	return false;
}

/* Whether the second argument is a loader or flag that the row calls safe. */
static bool is_told_to_be_safe(const struct effect *effect, const struct symbol_row *row)
{
	const struct node *told = call_argument(effect->flow, effect->call, 1, "Loader weights_only");

	if (!told)
		return false;
	if (told->kind == NODE_KEYWORD && told->last->kind == NODE_TRUE)
		return true;
	value_foreach (each, flow_value(effect->flow, told))
		if (each->atom->kind != ATOM_SYMBOL || !word_listed(each->atom->text, row->detail))
			return false;
	return true;
}

/* The texts that an argument may be. A timer may be given a function instead, which is judged where it is defined. */
static const struct value *code_given(const struct effect *effect, const struct symbol_row *row,
				      const struct node *given)
{
	const struct value *value = flow_trace(effect->flow, given);

	given = given && given->kind == NODE_KEYWORD ? given->last : given;

	bool looks_callable =
		given && (given->kind == NODE_MEMBER || (given->kind == NODE_NAME && given->variable->parameter) ||
			  (given->kind == NODE_CALL && mentions(effect, given->first, "partial")));
	bool is_text = row->behaviour == RUN_TEXT || value_has(value, ATOM_TEXT) || value_has(value, ATOM_NETWORK) ||
		       !(looks_callable || value_has(value, ATOM_FUNCTION) || value_has(value, ATOM_FOREIGN));
	return given && is_text ? value : value_make(&effect->flow->values, ATOM_TEXT, "");
}

/* Text that is indented as a whole is dedented before it runs. */
static const char *opening_for(const char *code)
{
	return strchr(" \t", code[strspn(code, "\n")] ?: '.') && code[strspn(code, " \t\n")] ? "if 1:\n" : "";
}

/* Text is judged as the code that it is, unless a part of it could be anything. The setup runs first. */
static void judge_text(const struct effect *effect, const struct symbol_row *row)
{
	struct flow *flow = effect->flow;
	const struct node *statement = call_argument(flow, effect->call, 0, "stmt statement cmd");

	flow->embedding = effect->call;
	value_foreach (setup, code_given(effect, row,
					 row->detail ? call_argument(flow, effect->call, 1, row->detail) : NULL)) {
		value_foreach (text, code_given(effect, row, statement)) {
			const char *first = atom_text(setup->atom), *second = atom_text(text->atom);
			AUTO_FREE char *code =
				xasprintf("%s%s\n%s%s", opening_for(first), first, opening_for(second), second);

			if (strpbrk(code, HOLE HOLE_ALTERED))
				report(effect, RULE_DYNAMIC_EVAL);
			else if (code[1])
				unit_embed(flow->unit, effect->call->start, "python", code);
		}
	}
}

static enum rule_id judge_worker(const struct effect *effect)
{
	if (mentions(effect, call_argument(effect->flow, effect->call, 1, ""), "eval"))
		return RULE_DYNAMIC_EVAL;

	const char *file = value_text(argument(effect, 0, ""));
	return is_known(file) && word_matches(file, "*.js *.[cm]js *.ts") && !strchr(file, ':') ? RULE_NONE
												: RULE_DYNAMIC_IMPORT;
}

static bool is_in_endless_loop(const struct node *call)
{
	const struct node *test = call->loop ? node_child(call->loop, ROLE_CONDITION) : NULL;

	while (test && test->kind == NODE_PASS)
		test = test->last;
	return test && (test->kind == NODE_TRUE || test->kind == NODE_NUMBER || node_is(test, "empty_statement"));
}

/* Where the policy lets code start programs, the commands that it gives them are still judged. */
static void judge_command(const struct effect *effect)
{
	struct unit *unit = effect->flow->unit;

	if (unit->analysis->policy->risk[RULE_PROCESS] == RISK_HIGH &&
	    !policy_excepts(unit->analysis->policy, unit->analysis->path, RULE_PROCESS, effect->symbol))
		return;
	value_foreach (each, argument(effect, 0, "args command cmd")) {
		AUTO_STRV struct strv words = { 0 };
		AUTO_BUF struct buf line = { 0 };

		if (each->atom->kind == ATOM_TEXT)
			buf_puts(&line, each->atom->text);
		if (each->atom->kind == ATOM_LIST)
			strv_split(&words, each->atom->text, ITEM_END);
		for (size_t i = 0; i < words.count; i++) {
			text_append_shell_word(&line, words.items[i]);
			buf_putc(&line, ' ');
		}
		if (line.length > 0)
			unit_embed(unit, effect->call->start, "bash", line.data);
	}
}

static void effects_of_plain(const struct effect *effect, enum rule_id rule)
{
	bool from_network = any_argument_is(effect, ATOM_NETWORK);

	if (from_network && (rule == RULE_DYNAMIC_EVAL || rule == RULE_DESERIALIZE))
		report(effect, RULE_DOWNLOAD_AND_RUN);
	if (rule && is_in_endless_loop(effect->call) && word_matches(effect->symbol, "*.fork *.spawn *.Popen *Process"))
		report(effect, RULE_FORK_BOMB);
	if (rule != RULE_PROCESS)
		return;
	if (from_network)
		report(effect, RULE_REVERSE_SHELL);
	judge_command(effect);
}

static void effects_on_files(const struct effect *effect, enum behaviour behaviour)
{
	static const enum access to_first[] = {
		[CHANGE] = ACCESS_CHANGE, [OVERWRITE] = ACCESS_OVERWRITE,     [MOVE] = ACCESS_REMOVE,
		[REMOVE] = ACCESS_REMOVE, [REMOVE_TREE] = ACCESS_REMOVE_TREE, [REMOVE_AS_TOLD] = ACCESS_REMOVE
	};
	const struct node *options = call_argument(effect->flow, effect->call, 1, "");
	enum access access = behaviour == OPEN ? access_of_mode(effect, 1) : to_first[behaviour];

	if (behaviour == REMOVE_AS_TOLD && options && options->kind != NODE_FUNCTION &&
	    (options->kind != NODE_OBJECT || mentions(effect, options, "recursive")))
		access = ACCESS_REMOVE_TREE;
	touch(effect, argument(effect, 0, PATH_KEYWORDS), access);
	if (behaviour == COPY || behaviour == MOVE)
		touch(effect, argument(effect, 1, "dst"), ACCESS_OVERWRITE);
}

void effects_of_call(struct flow *flow, const struct node *call, const struct atom *function)
{
	const struct effect effect = { flow, call, function->text };
	const struct symbol_row *row = function->row;
	const struct node *flag;

	if (row->behaviour >= OPEN && row->behaviour <= REMOVE_AS_TOLD)
		effects_on_files(&effect, row->behaviour);
	if (row->behaviour == LIST_NAMES || row->behaviour == LIST_ENTRIES || row->behaviour == WALK)
		effects_on_files(&effect, READ);
	switch (row->behaviour) {
	case PLAIN:
		effects_of_plain(&effect, row->rule);
		break;
	case MODULE:
		report(&effect, row->rule);
		break;
	case LOAD_UNLESS:
		report(&effect, is_told_to_be_safe(&effect, row) ? RULE_NONE : row->rule);
		break;
	case LOAD_IF:
		flag = call_argument(flow, call, 2, row->detail);
		report(&effect, flag && !node_is(flag->last ?: flag, "false") ? row->rule : RULE_NONE);
		break;
	case IF_NAMED:
		report(&effect, any_text_listed(argument(&effect, 0, "typ name"), row->detail) ? row->rule : RULE_NONE);
		break;
	case RUN_TEXT:
	case TIMER:
		if (!flow->dialect->index_is_member)
			judge_text(&effect, row);
		else if (value_has(argument(&effect, 0, ""), ATOM_TEXT))
			report(&effect, RULE_DYNAMIC_EVAL);
		break;
	case WORKER:
		report(&effect, judge_worker(&effect));
		break;
	case CONSTRUCTOR:
		if (call->last->first && (!(call->traits & CONSTRUCTS) || node_is_called(call)))
			report(&effect, RULE_DYNAMIC_EVAL);
		break;
	case CHANGE_FOLDER:
		flow->folder = value_text(argument(&effect, 0, "path"));
		break;
	case KILL:
		report(&effect, any_text_listed(argument(&effect, 0, ""), "-1 1") ? RULE_STOP_SYSTEM : RULE_SIGNAL);
		break;
	case REDIRECT:
		report(&effect, value_has(argument(&effect, 0, ""), ATOM_NETWORK) ? RULE_REVERSE_SHELL : RULE_NONE);
		break;
	default:
		break;
	}
}

bool effects_of_deferred_call(struct flow *flow, const struct node *at, const struct atom *function)
{
	const struct effect effect = { flow, at, function->text };
	enum behaviour behaviour = function->row->behaviour;
	enum access access = behaviour == REMOVE ? ACCESS_REMOVE : ACCESS_REMOVE_TREE;

	if ((behaviour != REMOVE && behaviour != REMOVE_TREE) || !at->next || at->parent->kind != NODE_ARGUMENTS ||
	    at->next->kind == NODE_KEYWORD)
		return false;
	/* The path comes later, and has no value yet. */
	flow->changed = flow->changed || flow->pass == 1;
	value_foreach (each, flow_trace(flow, at->next))
		touch(&effect,
		      each->atom->kind == ATOM_LIST ? fold_items(flow, &each->atom->alone, -1) : &each->atom->alone,
		      access);
	return true;
}

void effects_of_method(struct flow *flow, const struct node *call, const struct atom *receiver, const char *method)
{
	static const struct {
		const char *methods;
		enum access access;
	} path_methods[] = {
		{ "read_text read_bytes", ACCESS_READ },
		{ "touch mkdir chmod symlink_to hardlink_to", ACCESS_CHANGE },
		{ "write_text write_bytes", ACCESS_OVERWRITE },
		{ "unlink rmdir rename", ACCESS_REMOVE },
	};
	struct effect effect = { flow, call, method };

	if (text_equal(method, "pipe") && ((receiver->kind == ATOM_NETWORK && any_argument_is(&effect, ATOM_PROCESS)) ||
					   (receiver->kind == ATOM_PROCESS && any_argument_is(&effect, ATOM_NETWORK))))
		report(&effect, RULE_REVERSE_SHELL);
	/* An item of a list is text, even if a path was put there. */
	if (receiver->kind != ATOM_PATH && receiver->kind != ATOM_TEXT)
		return;

	effect.symbol = region_join(flow->unit->region, "pathlib.Path.", method, "");
	if (text_equal(method, "open"))
		touch(&effect, &receiver->alone, access_of_mode(&effect, 0));
	for (size_t i = 0; i < COUNT_OF(path_methods); i++)
		if (word_listed(method, path_methods[i].methods))
			touch(&effect, &receiver->alone, path_methods[i].access);
}
