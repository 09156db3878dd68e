/*
 * Our own parser, since getopt_long takes any unique prefix of a flag. A script that relied on one would break when a
 * later release added a flag.
 */
#include "base/text.h"
#include "cli/command.h"

static const struct flag help_flag = { "help", NULL, "show this help", 'h' };

const struct flag limit_flags[] = {
	[LIMIT_TIMEOUT] = { "timeout", "TIME", "time on the clock (30s)" },
	[LIMIT_MEMORY] = { "memory", "SIZE", "memory of all processes together (256M)" },
	[LIMIT_CPUS] = { "cpus", "SHARE", "share of a processor (1)" },
	[LIMIT_CPU_TIME] = { "cpu-time", "TIME", "processor time of all processes together (no limit)" },
	[LIMIT_PIDS] = { "pids", "N", "processes and threads at once (64)" },
	[LIMIT_DISK] = { "disk", "SIZE", "bytes in all writable folders together (64M)" },
	[LIMIT_OUTPUT] = { "output", "SIZE", "bytes kept of each output stream (10M)" },
	[LIMIT_OPEN_FILES] = { "open-files", "N", "descriptors of each process (256)" },
	[LIMIT_STACK] = { "stack", "SIZE", "stack of each process (8M)" },
	[LIMIT_COUNT] = { 0 },
};

static bool spells(const struct flag *flag, const char *word)
{
	return word[1] == '-' ? text_equal(word + 2, flag->name) : word[1] == flag->letter && !word[2];
}

static const struct flag *find_flag(const struct command *command, const char *word, struct error *err)
{
	AUTO_STRV struct strv known = { 0 };

	if (spells(&help_flag, word))
		return &help_flag;
	for (size_t table = 0; table < COUNT_OF(command->flags) && command->flags[table]; table++) {
		for (const struct flag *flag = command->flags[table]; flag->name; flag++) {
			if (spells(flag, word))
				return flag;
			strv_addf(&known, "--%s", flag->name);
		}
	}
	strv_add(&known, "--help");
	text_unknown(err, "flag", word, (const char *const *)strv_array(&known));
	return NULL;
}

/* Returns how many words the flag took. Its value may be attached: --jobs=2, -j2. */
static int parse_flag(const struct command *command, char *const *argv, struct args *args, struct error *err)
{
	bool is_long = argv[0][1] == '-';
	size_t length = is_long ? strcspn(argv[0], "=") : 2;
	const char *attached = argv[0][length] ? argv[0] + length + is_long : NULL;
	AUTO_FREE char *word = xstrndup(argv[0], length);
	const struct flag *flag = find_flag(command, word, err);

	if (!flag)
		return error_result(err);
	if (!flag->value && attached)
		return error_fail(err, "%s takes no value", word);
	if (flag->value && !attached && !argv[1])
		return error_fail(err, "%s needs a value: %s", word, flag->value);
	strv_add(&args->names, flag->name);
	strv_add(&args->values, flag->value ? attached ?: argv[1] : "");
	return flag->value && !attached ? 2 : 1;
}

int args_parse(const struct command *command, char *const *argv, struct args *args, struct error *err)
{
	struct error later;
	int first = 0;

	/* It reads on after a mistake, since a command may need the other flags to clean up. */
	while (*argv && !text_equal(*argv, "--")) {
		if ((*argv)[0] != '-' || !(*argv)[1]) {
			strv_add(&args->operands, *argv++);
			continue;
		}
		int taken = parse_flag(command, argv, args, first < 0 ? &later : err);
		if (taken < 0 && first == 0)
			first = taken;
		argv += taken < 0 ? 1 : taken;
	}
	args->before_dashes = args->operands.count;
	if (*argv)
		strv_extend(&args->operands, argv + 1);
	return first;
}

void args_free(struct args *args)
{
	strv_free(&args->operands);
	strv_free(&args->names);
	strv_free(&args->values);
}

bool args_has(const struct args *args, const char *name)
{
	return strv_contains(&args->names, name);
}

const char *args_value(const struct args *args, const char *name, const char *fallback)
{
	for (size_t i = args->names.count; i-- > 0;)
		if (text_equal(args->names.items[i], name))
			return args->values.items[i];
	return fallback;
}

void args_values(const struct args *args, const char *name, const char *separators, struct strv *values)
{
	for (size_t i = 0; i < args->names.count; i++) {
		if (!text_equal(args->names.items[i], name))
			continue;
		if (separators)
			strv_split(values, args->values.items[i], separators);
		else
			strv_add(values, args->values.items[i]);
	}
}

int args_int(const struct args *args, const char *name, long least, long most, long *number, struct error *err)
{
	const char *text = args_value(args, name, NULL);
	char *end;

	if (!text)
		return 0;
	long value = strtol(text, &end, 10);
	if (end == text || *end || value < least || value > most)
		return error_fail(err, "--%s takes a whole number from %ld to %ld, not '%.100s'", name, least, most,
				  text);
	*number = value;
	return 0;
}

int args_limits(const struct args *args, struct limits *limits, struct error *err)
{
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		const char *text = args_value(args, limit_flags[limit].name, NULL);

		if (text && limits_parse(limits, limit, text, err) < 0)
			return error_wrap(err, "--%s", limit_flags[limit].name);
	}
	return 0;
}
