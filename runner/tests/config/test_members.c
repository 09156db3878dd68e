#include <criterion/criterion.h>

#include "base/json.h"
#include "config/schema.h"

struct sample {
	bool flag;
	long count;
	double share;
	const char *borrowed;
	char *owned;
	json_t *any;
	struct strv words;
};

static const struct field others[] = { { "other", FIELD_INT, INTO(sample, count) }, { 0 } };

static const struct field fields[] = {
	{ "flag", FIELD_BOOL, INTO(sample, flag) },
	{ "count", FIELD_INT, INTO(sample, count) },
	{ "share", FIELD_NUMBER, INTO(sample, share) },
	{ "borrowed", FIELD_TEXT, INTO(sample, borrowed) },
	{ "owned", FIELD_TEXT, INTO(sample, owned) },
	{ "any", FIELD_ANY, INTO(sample, any) },
	{ "words", FIELD_LIST, INTO(sample, words) },
	{ "unbound", FIELD_TEXT },
	FIELDS_FROM(others),
	{ 0 },
};

TestSuite(members, .timeout = 10);

Test(members, every_type_comes_back_as_it_was_read)
{
	json_auto_t *given = json_pack("{sb si sf ss ss s{si} s[ss]}", "flag", true, "count", 7, "share", 0.5,
				       "borrowed", "b", "owned", "o", "any", "key", 1, "words", "one", "two");
	json_auto_t *written = json_object();
	struct sample sample = { 0 };

	members_read(fields, given, &sample);
	members_read(fields, given, &sample);
	members_write(fields, &sample, written);
	cr_expect(json_equal(given, written));
	members_free(fields, &sample);
	cr_expect(!sample.owned && !sample.any && !sample.words.count);
}

Test(members, a_missing_key_keeps_the_default_and_an_included_table_is_left_out)
{
	json_auto_t *given = json_pack("{si si ss}", "share", 2, "other", 9, "unbound", "u");
	struct sample sample = { .flag = true, .count = 3, .borrowed = "usual" };

	members_read(fields, given, &sample);
	cr_expect(sample.flag && sample.count == 3 && sample.share == 2);
	cr_expect_str_eq(sample.borrowed, "usual");
}

Test(members, writing_removes_the_key_of_a_member_that_is_not_set)
{
	json_auto_t *json = json_pack("{ss s[s] ss}", "owned", "stale", "words", "stale", "unbound", "kept");

	members_write(fields, &(struct sample){ 0 }, json);
	cr_expect(!json_object_get(json, "owned") && !json_object_get(json, "words"));
	cr_expect_str_eq(json_get_text(json, "unbound", ""), "kept");
}
