# Ruby handles SIGCHLD without SA_RESTART, and raises an error if chmod is interrupted.
File.write("file", "")
40.times do
  child = spawn("true")
  File.chmod(0o600, "file") until Process.wait(child, Process::WNOHANG)
end
puts "uninterrupted"
