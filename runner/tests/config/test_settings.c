#include <criterion/criterion.h>

#include "base/json.h"
#include "config/settings.h"

TestSuite(settings, .timeout = 30);

Test(settings, dotenv_takes_the_spellings_that_people_use)
{
	static const struct {
		const char *text, *value;
	} cases[] = {
		{ "A=plain", "plain" },
		{ "\xef\xbb\xbf# note\r\n\r\n  export\tA = spaced out  \r\n", "spaced out" },
		{ "B=1\rA=old mac\r", "old mac" },
		{ "A=a#b # comment", "a#b" },
		{ "A= # comment", "" },
		{ "A=a=b==", "a=b==" },
		{ "A='it \\n \"is\" # $B' # comment", "it \\n \"is\" # $B" },
		{ "A=\"tab\\t \\\"q\\\" C:\\dir $(B)\"", "tab\t \"q\" C:\\dir $(B)" },
		{ "A=\"two\r\nlines\"\nB=1", "two\nlines" },
		{ "A=first\nA=last\nexport A", "last" },
		{ "A: like yaml", "like yaml" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		json_auto_t *values = NULL;
		struct error err;

		cr_assert_eq(dotenv_parse(cases[i].text, strlen(cases[i].text), ".env", &values, &err), 0, "%s",
			     err.message);
		cr_expect_str_eq(json_get_text(values, "A", "absent"), cases[i].value);
	}
}

Test(settings, dotenv_takes_utf16)
{
	static const char text[] = "\xff\xfe"
				   "A\0=\0\xe9\0\r\0\n\0";
	json_auto_t *values = NULL;
	struct error err;

	cr_assert_eq(dotenv_parse(text, sizeof text - 1, ".env", &values, &err), 0);
	cr_assert_str_eq(json_get_text(values, "A", ""), "é");
}

Test(settings, a_dotenv_mistake_gives_its_line_and_never_the_value)
{
	static const char *const texts[] = { "B='1\n'\nA=\"hunter2\n\n", "\n\nhunter2 x", "\n\nA='x'hunter2",
					     "\n\n=hunter2", "\n\nA=\"hunter2\\" };

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		json_t *values = NULL;
		struct error err;

		cr_assert_lt(dotenv_parse(texts[i], strlen(texts[i]), ".env", &values, &err), 0, "text %zu", i);
		cr_expect(strstr(err.message, ".env:3: ") && !strstr(err.message, "hunter2"), "%s", err.message);
	}
}

Test(settings, only_an_ambient_endpoint_for_a_key_from_elsewhere_is_refused)
{
	const struct setting inherited = { "KEY", "k", "the environment", false }, local = { "KEY", "k", ".env", true };
	const char *usual = "https://api.example";
	struct setting endpoint = { "URL", "https://api.example.invalid", ".env", true };
	struct error err;

	cr_expect_lt(settings_check_route(inherited, endpoint, usual, &err), 0);
	cr_expect_eq(settings_check_route(local, endpoint, usual, &err), 0);
	endpoint.value = "https://api.example/";
	cr_expect_eq(settings_check_route(inherited, endpoint, usual, &err), 0);
	endpoint = (struct setting){ "URL", "https://other.invalid", "the environment", false };
	cr_expect_eq(settings_check_route(inherited, endpoint, usual, &err), 0);
}

Test(settings, secrets_that_overlap_leave_no_part_behind)
{
	AUTO_BUF struct buf text = { 0 };

	secret_register("abcd");
	secret_register("abcdefgh");
	secret_register("ghijk");
	secret_register("x");
	buf_puts(&text, "x abcdefghijk, abcd");
	secret_redact(&text);
	cr_assert_str_eq(text.data, "x [redacted], [redacted]");
}
