import pexpect

child = pexpect.spawn("sh", ["-c", "printf 'Name? ' >/dev/tty; read name; echo Hello, $name."])
child.delaybeforesend = None
child.expect_exact("Name? ")
child.sendline("Ada")
child.expect("Hello, .*[.]")
print(child.after.decode())
child.wait()
