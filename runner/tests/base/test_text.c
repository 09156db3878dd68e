#include <criterion/criterion.h>

#include "base/encoding.h"
#include "base/text.h"

TestSuite(text, .timeout = 60);

Test(text, every_character_round_trips_and_no_surrogate_does)
{
	AUTO_BUF struct buf bytes = { 0 };
	uint32_t wrong = 0;

	for (uint32_t c = 0; c <= 0x10ffff; c++) {
		uint32_t read = 0;

		buf_truncate(&bytes, 0);
		utf8_encode(&bytes, c);
		size_t size = utf8_decode(bytes.data, bytes.length, &read);
		wrong += c >= 0xd800 && c <= 0xdfff ? size != 0 : size != bytes.length || read != c;
	}
	cr_expect_eq(wrong, 0);
}

Test(text, each_byte_of_bad_utf8_is_replaced)
{
	static const char *const cases[][2] = {
		{ "a\xff", "a\ufffd" },		  { "\xc0\xaf", "\ufffd\ufffd" }, /* an overlong slash */
		{ "\xe2\x82z", "\ufffd\ufffdz" }, { "\xf4\x90\x80\x80", "\ufffd\ufffd\ufffd\ufffd" },
		{ "\x80\u20ac", "\ufffd\u20ac" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_BUF struct buf out = { 0 };

		utf8_append_lossy(&out, cases[i][0], strlen(cases[i][0]));
		cr_expect_str_eq(buf_text(&out), cases[i][1]);
		cr_expect(!utf8_valid(cases[i][0], strlen(cases[i][0])) && utf8_valid(out.data, out.length));
	}
}

Test(text, inert_text_moves_no_cursor_and_commands_no_pipeline)
{
	static const char *const cases[][2] = {
		{ "caf\u00e9 a::b ## [x]", "caf\u00e9 a::b ## [x]" },
		{ "\x1b[2J\r\n\t\x7f", "\\x1b[2J\\x0d\\n\\t\\x7f" },
		{ "\xc2\x9b\xe2\x80\xae\xe2\x80\xac\xff", "\\u009b\\u202e\\u202c\\xff" },
		{ "  ::error::x", "  \\x3a:error::x" },
		{ "x ##[group] ##vso[task]", "x \\x23#[group] \\x23#vso[task]" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_BUF struct buf out = { 0 };

		text_append_inert(&out, cases[i][0], strlen(cases[i][0]));
		cr_expect_str_eq(buf_text(&out), cases[i][1]);
	}
}

Test(text, a_shell_word_is_quoted_only_if_it_must_be)
{
	static const char *const cases[][2] = {
		{ "a/b-c.d", "a/b-c.d" }, { "", "''" },	  { "$(id) *", "'$(id) *'" },
		{ "it's", "'it'\\''s'" }, { "~", "'~'" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_BUF struct buf out = { 0 };

		text_append_shell_word(&out, cases[i][0]);
		cr_expect_str_eq(buf_text(&out), cases[i][1]);
	}
}

Test(text, the_nearest_spelling_is_offered_only_if_it_is_near)
{
	static const char *const choices[] = { "timeout", "memory", "cpus", NULL };

	cr_expect_str_eq(text_nearest("timoeut", choices), "timeout");
	cr_expect_str_eq(text_nearest("MEMORY", choices), "memory");
	cr_expect_str_eq(text_nearest("mem", choices), "memory");
	cr_expect_null(text_nearest("network", choices));
}

TestSuite(encoding, .timeout = 30);

Test(encoding, base64_is_that_of_rfc_4648)
{
	static const char *const prefixes[] = { "", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy" };

	for (size_t length = 0; length < COUNT_OF(prefixes); length++) {
		AUTO_BUF struct buf text = { 0 }, bytes = { 0 };

		base64_encode(&text, "foobar", length);
		cr_expect_str_eq(buf_text(&text), prefixes[length]);
		cr_assert(base64_decode(&bytes, prefixes[length], strcspn(prefixes[length], "=")));
		cr_expect(bytes.length == length && memcmp(buf_text(&bytes), "foobar", length) == 0);
	}
}

Test(encoding, base64_takes_white_space_and_nothing_else)
{
	static const char *const refused[] = { "Z", "Zg==Zg==", "Zm9*", "Zm\xff" };
	AUTO_BUF struct buf bytes = { 0 };

	cr_assert(base64_decode(&bytes, " /+\r\n8=\n", 8));
	cr_expect_str_eq(buf_text(&bytes), "\xff\xef");
	cr_expect_not(base64_decode(&bytes, "Zm\0v", 4));
	for (size_t i = 0; i < COUNT_OF(refused); i++)
		cr_expect_not(base64_decode(&bytes, refused[i], strlen(refused[i])), "%s", refused[i]);
}

Test(encoding, digests_and_tokens_are_hexadecimal)
{
	char digest[SHA256_HEX_SIZE], first[33], second[33];
	struct error err;

	sha256_hex("abc", 3, digest);
	cr_expect_str_eq(digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
	cr_assert(random_hex(first, sizeof first, &err) == 0 && random_hex(second, sizeof second, &err) == 0);
	cr_expect(strspn(first, "0123456789abcdef") == 32 && !text_equal(first, second));
}
