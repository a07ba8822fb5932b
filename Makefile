# `make` builds the tools into build/bin. README.md lists the other targets.

VERSION := 0.1.0
BUILD ?= build
# Line tables are enough for profiles and backtraces, and compile a third faster than -g.
CXXFLAGS ?= -O2 -g1
MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),--jobs=$(shell nproc))

export PATH := $(PATH):$(abspath $(BUILD))/peers/bin

ifneq ($(filter deps,$(MAKECMDGOALS)),)
include mk/deps.mk
else
include mk/build.mk $(filter-out mk/build.mk mk/deps.mk,$(sort $(wildcard mk/*.mk)))
endif
