printf 'module example.org/answer\n\ngo 1.19\n' >go.mod
printf 'package main\n\nfunc main() { println("built") }\n' >main.go
printf 'package main\n\nimport "testing"\n\nfunc TestMain(*testing.T) { main() }\n' >main_test.go
go build
./answer 2>&1
go test -vet=off >&2
