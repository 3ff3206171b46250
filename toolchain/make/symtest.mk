# The target `symtest` of a project that symsan-configure set up. SYMSAN_BIN is where we are.
ifndef symsan_makefiles
symsan_makefiles := $(filter-out .symsan/% %.Po %.Plo %.d,$(MAKEFILE_LIST))

# Whether the project has a rule for the target $1 that is written with the colons $2.
symsan_word := [-+./%[:alnum:]_]+
symsan_has_rule = $(shell grep -lE '^($(symsan_word) +)*$1( +$(symsan_word))* *$2' $(symsan_makefiles))

# The target that runs the tests.
SYMSAN_CHECK ?= $(if $(call symsan_has_rule,check,:),check,$(if $(call symsan_has_rule,test,:),test,check))

# Under this name, `make -n` does not run the line.
symsan_make = $(MAKE)

# Objects depend on .symsan/root, so touching it makes them notice a new symtest.ini. Automake's
# check builds its programs and then starts another make to run them, which -o turns into nothing;
# a failure there comes up again in the real run. symtest does not hand on make's job server.
.PHONY: symsan-symtest
symsan-symtest:
	@if [ "$$(head -n 1 .symsan/root)/symtest.ini" -nt .symsan/root ]; then touch .symsan/root; fi
	$(MAKE)
	$(if $(am__cd),-$(MAKE) -k $(SYMSAN_CHECK) AM_MAKEFLAGS='-o check-TESTS -o check-local')
	@MAKEFLAGS=$$(printf '%s\n' "$$MAKEFLAGS" | sed 's/ --jobserver-[a-z]*=[^ ]*//') \
	  "$$SYMSAN_BIN/symtest" run -- $(symsan_make) -k $(SYMSAN_CHECK)

ifneq ($(filter symtest,$(MAKECMDGOALS)),)
ifeq ($(call symsan_has_rule,symtest,:),)
.PHONY: symtest
symtest: symsan-symtest
endif
endif

# What symtest found is not ours to remove, so symtest-out stays.
symsan_cleaning := $(filter distclean maintainer-clean,$(MAKECMDGOALS))
ifneq ($(symsan_cleaning),)
.PHONY: symsan-distclean
$(symsan_cleaning) $(if $(call symsan_has_rule,distclean,::),::,:) symsan-distclean
symsan-distclean:
	rm -rf .symsan $(shell grep -ls '^. Written by symsan-configure' GNUmakefile)
endif
endif
