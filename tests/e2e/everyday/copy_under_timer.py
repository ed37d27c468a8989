# Python does not repeat chmod, utime or listxattr after a signal.
import shutil
import signal

signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
for number in range(500):
    shutil.copy2(__file__, f"copy{number}")
signal.setitimer(signal.ITIMER_REAL, 0)
print("uninterrupted")
