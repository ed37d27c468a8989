array.o: /tmp/wt/ci/compiler/base/array.c compiler/base/array.h \
  compiler/base/arena.h
