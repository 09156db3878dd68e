/* The secrets that this process has read, so that text from elsewhere can be cleared of them before it is shown. */
#include <pthread.h>
#include <stdio.h>

#include "base/text.h"
#include "config/settings.h"

#define SHORTEST_SECRET 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct strv secrets;

void secret_register(const char *value)
{
	if (!value || strlen(value) < SHORTEST_SECRET)
		return;
	pthread_mutex_lock(&lock);
	if (!strv_contains(&secrets, value))
		strv_add(&secrets, value);
	pthread_mutex_unlock(&lock);
}

/* All occurrences are marked before any is replaced, so secrets that overlap leave no part of either. */
static void mark_secrets(const struct buf *text, bool *hidden)
{
	const char *end = text->data + text->length;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < secrets.count; i++) {
		size_t length = strlen(secrets.items[i]);

		for (const char *at = text->data; (at = memmem(at, (size_t)(end - at), secrets.items[i], length)); at++)
			memset(hidden + (at - text->data), true, length);
	}
	pthread_mutex_unlock(&lock);
}

void secret_redact(struct buf *text)
{
	if (!text->length)
		return;

	AUTO_FREE bool *hidden = xcalloc(text->length, sizeof *hidden);
	struct buf clear = { 0 };

	mark_secrets(text, hidden);
	for (size_t i = 0; i < text->length; i++) {
		if (!hidden[i])
			buf_putc(&clear, text->data[i]);
		else if (i == 0 || !hidden[i - 1])
			buf_puts(&clear, "[redacted]");
	}
	buf_free(text);
	*text = clear;
}

void secret_redact_error(struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	buf_puts(&text, err->message);
	secret_redact(&text);
	snprintf(err->message, sizeof err->message, "%s", buf_text(&text));
}
