user.o: /tmp/wt/ci/runtime/macos/user.c tests/macos/simulation/darwin.h \
  runtime/macos/macos.h runtime/macos/sys/sys.h runtime/base/text.h \
  runtime/base/bytes.h runtime/base/memory.h runtime/posix/posix.h \
  runtime/launch.h runtime/base/failure.h runtime/base/path.h \
  runtime/base/os.h runtime/order/call.h runtime/order/order.h \
  runtime/order/match.h runtime/base/hash.h
