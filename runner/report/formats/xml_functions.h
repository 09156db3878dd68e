/* The functions of libxml2 that junit.c loads, and that a standalone build links instead. */
#pragma once

#include <libxml/xmlwriter.h>

#define XML_FUNCTIONS(X)               \
	X(xmlOutputBufferCreateIO)     \
	X(xmlNewTextWriter)            \
	X(xmlFreeTextWriter)           \
	X(xmlTextWriterSetIndent)      \
	X(xmlTextWriterStartElement)   \
	X(xmlTextWriterEndElement)     \
	X(xmlTextWriterWriteAttribute) \
	X(xmlTextWriterWriteString)    \
	X(xmlTextWriterStartDocument)  \
	X(xmlTextWriterEndDocument)
