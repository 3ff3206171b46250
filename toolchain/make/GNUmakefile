# Written by symsan-configure to add `make symtest`. `make distclean` removes it.
include $(firstword $(wildcard makefile Makefile))
-include .symsan/symtest.mk
