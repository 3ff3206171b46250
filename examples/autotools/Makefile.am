lib_LTLIBRARIES = libunpack.la
libunpack_la_SOURCES = unpack.c unpack.h

check_PROGRAMS = tests/filter
tests_filter_LDADD = libunpack.la

TESTS = tests/runs.sh
LOG_COMPILER = $(SHELL)
EXTRA_DIST = $(TESTS)
