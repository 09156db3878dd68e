#include "base/strv.h"

#include <string.h>

#include "base/buf.h"

void strv_add_owned(struct strv *list, char *text)
{
	if (list->count + 2 > list->capacity) {
		list->capacity = list->capacity * 2 + 8;
		list->items = xreallocarray(list->items, list->capacity, sizeof *list->items);
	}
	list->items[list->count++] = text;
	list->items[list->count] = NULL;
}

void strv_add(struct strv *list, const char *text)
{
	strv_add_owned(list, xstrdup(text));
}

void strv_extend(struct strv *list, char *const *texts)
{
	for (; texts && *texts; texts++)
		strv_add(list, *texts);
}

void strv_split(struct strv *list, const char *text, const char *separators)
{
	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);

		strv_add_owned(list, xstrndup(text, length));
		text += length;
	}
}

bool strv_contains(const struct strv *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

static int compare_items(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *list)
{
	if (list->count > 1)
		qsort(list->items, list->count, sizeof *list->items, compare_items);
}

void strv_sort_unique(struct strv *list)
{
	size_t kept = 0;

	strv_sort(list);
	for (size_t i = 0; i < list->count; i++) {
		char *item = TAKE(list->items[i]);

		if (kept > 0 && strcmp(item, list->items[kept - 1]) == 0)
			free(item);
		else
			list->items[kept++] = item;
	}
	list->count = kept;
}

char *strv_join(const struct strv *list, const char *separator)
{
	struct buf joined = { 0 };

	for (size_t i = 0; i < list->count; i++)
		buf_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
	return buf_take(&joined);
}

char *const *strv_array(const struct strv *list)
{
	static char *const none[] = { NULL };

	return list->items ? list->items : none;
}

void strv_free(struct strv *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strv){ 0 };
}
